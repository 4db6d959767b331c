// Finds what the user's programs need of the folders that a sandbox hides, by following the PATH and their links.
import { closeSync, openSync, readSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { ifReadable, listEntries, listFolder, readUpTo } from "../disk/files.ts";
import { getCacheHome, getDataHome, getStateHome } from "../disk/folders.ts";
import { findRealPath, isWithin, toRealPath } from "../disk/paths.ts";
import { readStats } from "../git/disk.ts";
import { listHomeFolders } from "./private-paths.ts";

/**
 * A folder with one of these holds a program's own files. A folder with only a `bin` may hold its login beside that.
 */
const PARTS = ["lib", "lib64", "libexec", "go.env", "package.json", "autoload.php", "tools"];
/** These mark the folder of a version manager or of a store of packages, which has no `bin` or needs none. */
const STORES = ["versions", "installs", "toolchains", "candidates", "shims", "specifications", "platform-tools"];
const PROGRAM_FOLDER = /^(s?bin|shims|condabin|dist)$/;
const SHARED_IN_HOME = [
  ...[".local", ".local/share", ".local/state", ".config", ".cache", "Desktop", "Documents", "Downloads"],
  ...["Library", "Library/Application Support", "Library/Caches"],
];
const SEARCH_PATH = /^((PYTHON|CLASS|C)PATH|(NODE|GEM|PKG_CONFIG|CMAKE_PREFIX|\w*LIBRARY|\w*INCLUDE)_PATH|\w+LIB)$/;
const CERTIFICATES = /CERT|CA_?(BUNDLE|INFO|FILE|PATH)|ROOTS_FILE/i;
const LONGEST_WRAPPER = 4096;

/** What tools find by themselves, with no entry on the PATH and no variable. */
function listUsualFolders(): string[] {
  const inHome = [".rustup", ".asdf", ".jdks", ".m2/wrapper", ".local/lib", ".gem/ruby", ".pub-cache/hosted"];
  const downloads = ["ms-playwright", "Cypress", "puppeteer", "node/corepack"];
  return [
    ...inHome.map((name) => join(homedir(), name)),
    ...["uv/python", "gem/ruby", "mise"].map((name) => join(getDataHome(), name)),
    join(getStateHome(), "mise/trusted-configs"),
    ...[getCacheHome(), join(homedir(), "Library/Caches")].flatMap((cache) =>
      downloads.map((name) => join(cache, name)),
    ),
  ];
}

/** Whether the real folder holds the things of many programs, or the user's own, so that it is never shown whole. */
export function isSharedFolder(folder: string): boolean {
  const shared = [
    ...listHomeFolders(),
    tmpdir(),
    "/tmp",
    "/var/tmp",
    ...SHARED_IN_HOME.map((name) => join(homedir(), name)),
  ];
  return dirname(folder) === "/" || shared.some((each) => each === folder || toRealPath(each) === folder);
}

const holdsAny = (folder: string, names: readonly string[]): boolean => names.some((name) => readStats(folder, name));

/** The installation that a real folder of programs belongs to. Undefined if the folder stands alone. */
function findInstallation(folder: string): string | undefined {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return packages;
  const isInPlace = !PROGRAM_FOLDER.test(basename(folder));
  const root = isInPlace ? folder : dirname(folder);
  const isInstallation = holdsAny(root, isInPlace ? PARTS : [...PARTS, ...STORES]);
  return isInstallation && !isSharedFolder(root) && !isWithin(root, toRealPath(homedir())) ? root : undefined;
}

function readStart(file: string): string | undefined {
  return ifReadable(() => {
    const descriptor = openSync(file, "r");
    const bytes = Buffer.alloc(LONGEST_WRAPPER);
    try {
      return bytes.toString("utf8", 0, readSync(descriptor, bytes));
    } finally {
      closeSync(descriptor);
    }
  });
}

/** The interpreter that a script names, and the files on the lines with which a wrapper hands over. */
function listWrapped(file: string): string[] {
  const text = readStart(file);
  if (!text?.startsWith("#!")) return [];
  const lines = text.replace(/\$HOME\b|\$\{HOME\}|~(?=\/)/g, () => homedir()).match(/^#!.*|\bexec\b.*/g) ?? [];
  const paths = lines.flatMap((line) => [...line.matchAll(/"(\/[^"]+)"|'(\/[^']+)'|(?<=[\s!])(\/[^\s"';]+)/g)]);
  const files = paths.map(([, double, single, bare]) => double ?? single ?? bare ?? "");
  const isCode = (path: string): boolean =>
    /\.([cm]?[jt]s|py|rb|sh|jar|phar)$/.test(path) || ((readStats(toRealPath(path))?.mode ?? 0) & 0o111) !== 0;
  return files.filter(isCode);
}

/** The paths that a program needs: its file, the installation that it lies in, and the same for what it wraps. */
export function followProgram(path: string, seen = new Set<string>()): string[] {
  const file = findRealPath(path);
  if (!file || !readStats(file)?.isFile()) return [];
  if (seen.has(file)) return [path];
  seen.add(file);
  // A virtual environment's interpreter is a link out of it, and still needs it.
  const installations = [toRealPath(dirname(path)), dirname(file)].flatMap((folder) => findInstallation(folder) ?? []);
  return [path, ...installations, ...listWrapped(file).flatMap((each) => followProgram(each, seen))];
}

/** `isSystems` tells the real paths that are shown in any case. */
function followFolder(folder: string, isSystems: (path: string) => boolean): string[] {
  const real = findRealPath(folder);
  if (!real) return [];
  const installation = isSystems(real) ? undefined : findInstallation(real);
  // The scripts of an installation stay in it. Those in a folder such as ~/.local/bin lead anywhere.
  const readsScripts = !installation && !isSystems(real);
  const entries = listEntries(real).filter((entry) => entry.isSymbolicLink() || (readsScripts && entry.isFile()));
  const programs = entries
    .map(({ name }) => join(folder, name))
    .filter((path) => {
      const file = findRealPath(path);
      if (!file || isSystems(file) || (installation && isWithin(installation, file))) return false;
      return ((readStats(file)?.mode ?? 0) & 0o111) !== 0;
    });
  const whole = isSharedFolder(real) ? [] : [folder, ...(installation ? [installation] : [])];
  return [...whole, ...programs.flatMap((path) => followProgram(path))];
}

function isNamedForTools(name: string, path: string): boolean {
  const real = findRealPath(path);
  if (!real || /^(OLD)?PWD$|^INIT_CWD$|^PATH$/.test(name)) return false;
  if (readStats(real)?.isFile()) {
    const isBundle = CERTIFICATES.test(name) && !readUpTo(real, 4 << 20)?.includes("PRIVATE KEY");
    return isBundle || SEARCH_PATH.test(name);
  }
  const names = listFolder(real);
  const isInstallation = STORES.some((each) => names.includes(each)) || findInstallation(join(real, "bin")) === real;
  const isToolchain = isInstallation && (names.includes("bin") || !holdsAny(real, PARTS));
  return (isToolchain || SEARCH_PATH.test(name) || /^SSL_CERT_DIR$/.test(name)) && !isSharedFolder(real);
}

/** The paths to show for the programs in these folders of the PATH, and for the toolchains that variables name. */
export function findToolchains(
  folders: readonly string[],
  env: NodeJS.ProcessEnv,
  isSystems: (path: string) => boolean,
): string[] {
  const named = Object.entries(env).flatMap(([name, value = ""]) =>
    value.split(delimiter).filter((path) => isAbsolute(path) && isNamedForTools(name, path)),
  );
  const preloaded = env.NODE_OPTIONS?.match(/(?<=^|[\s="]|file:\/\/)\/[^\s"]+/g) ?? [];
  return [
    ...[...new Set(folders)].flatMap((folder) => followFolder(folder, isSystems)),
    ...named,
    ...preloaded.flatMap((path) => followProgram(path)),
    ...listUsualFolders().filter((path) => readStats(path)),
  ];
}

/** The installations of the Pythons that these virtual environments were made from. */
export function findInterpreters(environments: readonly string[]): string[] {
  return environments.flatMap((folder) => {
    const interpreter = join(folder, "bin", "python");
    const file = findRealPath(interpreter);
    // An agent may have made the link, so it must lead to nothing but a Python.
    const isPython = file && /\/bin\/(python|pypy)[\d.]*t?$/.test(file);
    return isPython ? followProgram(interpreter) : [];
  });
}

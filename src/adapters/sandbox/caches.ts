// Lets a sandboxed program use what is in the user's package caches, with no network, and without changing them.
import { copyFileSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { ifReadable, listEntries } from "../disk/files.ts";
import { getCacheHome, getCargoFolder } from "../disk/folders.ts";
import { giveWay } from "../disk/give-way.ts";
import { makeFolder, readStats } from "../git/disk.ts";
import type { Launcher } from "../process/launcher.ts";
import { removePlantedLinks } from "./confinement.ts";
import { findPnpmHome, findUsualStore } from "./pnpm-store.ts";

/** The user's folders from which installers copy packages into a project, with the variables that name each. */
export function findInstallersCaches(env: NodeJS.ProcessEnv): { folder: string; variables: Record<string, string> }[] {
  const describeCache = (variable: string, usual: string) => {
    const folder = env[variable] || usual;
    return { folder, variables: { [variable]: folder } };
  };
  return [
    describeCache("npm_config_cache", join(homedir(), ".npm")),
    describeCache("BUN_INSTALL_CACHE_DIR", join(env.BUN_INSTALL || join(homedir(), ".bun"), "install/cache")),
    describeCache("UV_CACHE_DIR", join(getCacheHome(), "uv")),
    describeCache("PNPM_HOME", findPnpmHome(env)),
    { folder: findUsualStore(env), variables: {} },
  ].filter(({ folder }) => listEntries(folder).length > 0);
}

/**
 * A cache that a project's checks read as they run. What the agent adds to it must last, so the sandbox has its own.
 */
interface LentCache {
  /** The projects that use the cache have a file with such a name. */
  usedWith: RegExp;
  findUsers(env: NodeJS.ProcessEnv, launcher: Launcher): string | Promise<string>;
  /** The cache's place in the sandbox's home, and the folders in it from which the tool makes all the rest. */
  own: string;
  parts: string[];
}

async function findGoCache(_: NodeJS.ProcessEnv, launcher: Launcher): Promise<string> {
  const asking = launcher
    .with({ GOTOOLCHAIN: "local" })
    .run("go", ["env", "GOMODCACHE"], { cwd: "/", timeoutMs: 30_000 });
  return asking.then(({ stdout }) => stdout.toString("utf8").trim()).catch(() => "");
}

const LENT: LentCache[] = [
  { usedWith: /(^|\/)go\.mod$/, findUsers: findGoCache, own: "GOMODCACHE", parts: ["cache/download"] },
  {
    usedWith: /(^|\/)Cargo\.toml$/,
    findUsers: getCargoFolder,
    own: "CARGO_HOME",
    parts: ["registry/index", "registry/cache", "git/db"],
  },
  {
    usedWith: /(^|\/)pom\.xml$/,
    findUsers: (env) =>
      /-Dmaven\.repo\.local=(\S+)/.exec(env.MAVEN_OPTS ?? "")?.[1] ?? join(homedir(), ".m2/repository"),
    own: "maven",
    parts: ["."],
  },
  {
    usedWith: /(^|\/)yarn\.lock$/,
    findUsers: (env) =>
      env.YARN_GLOBAL_FOLDER ||
      (env.XDG_DATA_HOME ? join(env.XDG_DATA_HOME, "yarn/berry") : join(homedir(), ".yarn/berry")),
    own: "YARN_GLOBAL_FOLDER",
    parts: ["cache"],
  },
];

/**
 * Tools never rewrite an archive, so a link to it is enough. They do rewrite the other files, which are indexes and
 * locks.
 */
const ARCHIVE = /\.(zip|jar|pom|sha1|crate|pack|idx|mod|info|gz|exe)$/;

/** Gives `to` what it lacks of `from`: links to the archives, and copies of the other files. */
async function lend(from: string, to: string, signal: AbortSignal | undefined): Promise<void> {
  const entries = listEntries(from);
  if (entries.length === 0 || readStats(to)?.isDirectory() === false) return;
  makeFolder(to);
  const present = new Set(listEntries(to).map(({ name }) => name));
  for (const entry of entries) {
    await giveWay(signal);
    const source = join(from, entry.name);
    const target = join(to, entry.name);
    if (entry.isDirectory()) await lend(source, target, signal);
    else if (present.has(entry.name)) continue;
    else if (entry.isFile() && !ARCHIVE.test(entry.name)) ifReadable(() => copyFileSync(source, target));
    else symlinkSync(source, target);
  }
}

/** A folder of the user's, and its place in the sandbox's home. */
type Loan = { from: string; to: string };

/** The caches that a project with these files uses. */
export async function findLentCaches(files: readonly string[], launcher: Launcher): Promise<Loan[]> {
  const loans: Loan[] = [];
  for (const { findUsers, own, parts } of LENT.filter(({ usedWith }) => files.some((path) => usedWith.test(path)))) {
    const users = await findUsers(process.env, launcher);
    if (users) loans.push(...parts.map((part) => ({ from: join(users, part), to: join(own, part) })));
  }
  return loans;
}

export async function lendCaches(home: string, loans: readonly Loan[], signal?: AbortSignal): Promise<void> {
  for (const { from, to } of loans) {
    removePlantedLinks(dirname(join(home, to)));
    await lend(from, join(home, to), signal);
  }
}

// What every sandboxed program may read outside its work: the system, the user's toolchains, and their settings.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { holdsSecrets } from "../../lib/secret-files.ts";
import { findSecretsInFile } from "../../lib/secrets.ts";
import { listEntries, PRIVATE_FILE, readUpTo, replaceFile } from "../disk/files.ts";
import { packageRoot } from "../disk/package.ts";
import { toRealPath } from "../disk/paths.ts";
import type { Repository } from "../git/repository.ts";
import { listHomeFolders } from "./private-paths.ts";
import { type Backend, grant, hide, isShown, omitLinkedFrom, orderRules, type Rule, traceLinks } from "./rules.ts";
import { copyGitSettings, copyInstallersSettings } from "./settings-files.ts";
import { findToolchains, followProgram } from "./toolchains.ts";

const WINDOWS_DRIVE = /^\/mnt\/[a-z](\/|$)/;
const SETTINGS = /(?<!^package|lock)\.(jsonc?|toml|ya?ml)$/;
const CODE = /\.([cm]?[jt]s|py|rb|pl|php|sh)$/;

/**
 * A login shell, in which some agents run their commands, resets the PATH and leaves the rest to the hidden profile.
 */
export const PATH_VARIABLE = "RALPHPROOF_PATH";
const PROFILE = `export PATH="\${${PATH_VARIABLE}:-$PATH}"\n`;

function isSecretFile(file: string): boolean {
  const name = basename(file);
  if (CODE.test(name) || !(holdsSecrets(name) || SETTINGS.test(name))) return false;
  const text = readUpTo(file, 1 << 20) ?? "";
  // In a file of settings, only the values with a secret's name count.
  return !text.startsWith("#!") && findSecretsInFile(text, holdsSecrets(name) ? name : "settings.json").length > 0;
}

/** A tool may keep a token beside its programs, and a project on the PATH its `.env`. */
export function hideSecretFiles(folders: readonly string[]): Rule[] {
  const files = folders.flatMap((folder) =>
    listEntries(folder).flatMap((entry) => (entry.isFile() ? join(folder, entry.name) : [])),
  );
  return hide(files.filter(isSecretFile));
}

interface ViewOptions {
  backend: Backend;
  /** The folder that the agent works in. */
  top: string;
  repository: Repository | undefined;
  /** The folders of the PATH that no agent can write. */
  programs: readonly string[];
  /** Takes the copies of the user's settings. */
  folder: string;
}

export async function findView({ backend, top, repository, programs, folder }: ViewOptions): Promise<Rule[]> {
  const homes = listHomeFolders().filter((path) => !["/", "/tmp"].includes(path));
  const system = [
    ...grant("read", backend.systemPaths.filter(existsSync)),
    ...homes.flatMap((home) => traceLinks(home)),
  ];
  const bare = orderRules([...system, ...hide(homes)]);
  // WSL puts Windows's PATH after Linux's.
  const onLinux = programs.filter((path) => !(process.env.WSL_DISTRO_NAME && WINDOWS_DRIVE.test(path)));
  const git = await copyGitSettings(top, repository);
  const found = [
    ...findToolchains(onLinux, process.env, (path) => isShown(bare, path)),
    ...[process.execPath, join(packageRoot, "package.json")].flatMap((path) => followProgram(path)),
    ...git.paths,
  ];
  const tools = omitLinkedFrom(top, [...new Set(found)]);

  const texts = [...copyInstallersSettings(process.env, tools), ...git.copies];
  const copies = texts.flatMap(([path, text], index): Rule[] => {
    const source = join(folder, `${index}-${basename(path)}`);
    replaceFile(source, text, false, PRIVATE_FILE);
    return [...traceLinks(path), { path: toRealPath(path), access: "copy", source }];
  });
  const source = join(folder, "profile");
  replaceFile(source, PROFILE, false);
  const profiles = [".profile", ".zprofile"].map(
    (name): Rule => ({ path: join(toRealPath(homedir()), name), access: "link", source }),
  );
  return [...system, ...hideSecretFiles(tools), ...grant("read", tools), ...hide(homes), ...copies, ...profiles];
}

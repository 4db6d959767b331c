// The user's settings for git and for installers. They may hold tokens, so a sandbox sees copies without those.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { listFolder, readUpTo } from "../disk/files.ts";
import { getCargoFolder, getConfigHome, getGradleFolder } from "../disk/folders.ts";
import { resolveProjectPath } from "../disk/paths.ts";
import type { Repository } from "../git/repository.ts";
import { type Git, openGit, quoteSetting, splitAtNul } from "../git/run.ts";
import { isGitCredential, removeCredentials } from "./credentials.ts";
import { followProgram } from "./toolchains.ts";

const LARGEST_FILE = 1 << 20;
const IN_HOME = [
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".pip/pip.conf", ".condarc", ".gemrc", ".bundle/config"],
  ...[".m2/settings.xml", ".m2/toolchains.xml", ".tool-versions", ".asdfrc", ".editorconfig"],
  "Library/Preferences/pnpm/rc",
];
const IN_CONFIG = [
  ...["pip/pip.conf", "uv/uv.toml", "pypoetry/config.toml", "go/env", "pnpm/rc", "pnpm/config.yaml"],
  ...["mise/config.toml", "git/ignore", "git/attributes"],
];
/** In an installation, or at the root for the whole system. */
const IN_INSTALLATION = ["etc/npmrc", "etc/pip.conf", "pip.conf", ".condarc", "conf/settings.xml"];
const NAMING_VARIABLE = /^(npm_config_(user|global)config|PIP_CONFIG_FILE|UV_CONFIG_FILE|GOENV|CONDARC)$/i;

/** A file's path, and what the sandbox reads there. */
export type SettingsCopies = Map<string, string>;

function listHomeSettings(env: NodeJS.ProcessEnv): string[] {
  const cargo = getCargoFolder(env);
  const gradle = getGradleFolder(env);
  const configFolders = [getConfigHome(), join(homedir(), ".config"), join(homedir(), "Library/Application Support")];
  return [
    ...IN_HOME.map((name) => join(homedir(), name)),
    ...configFolders.flatMap((folder) => IN_CONFIG.map((name) => join(folder, name))),
    ...["config.toml", "config"].map((name) => join(cargo, name)),
    ...["gradle.properties", "init.gradle"].map((name) => join(gradle, name)),
    ...listFolder(join(gradle, "init.d")).map((name) => join(gradle, "init.d", name)),
    ...Object.entries(env).flatMap(([name, path = ""]) => (NAMING_VARIABLE.test(name) && isAbsolute(path) ? path : [])),
  ];
}

/**
 * The files of settings in the home are copied even if they hold no credential, as the user may log in during a run.
 */
export function copyInstallersSettings(env: NodeJS.ProcessEnv, installations: readonly string[]): SettingsCopies {
  const inHome = listHomeSettings(env);
  const elsewhere = ["/", ...installations].flatMap((folder) => IN_INSTALLATION.map((name) => join(folder, name)));
  const copies: SettingsCopies = new Map();
  for (const path of new Set([...inHome, ...elsewhere])) {
    const text = readUpTo(path, LARGEST_FILE);
    if (text === undefined) continue;
    const copy = removeCredentials(text);
    if (inHome.includes(path) || copy !== text) copies.set(path, copy);
  }
  return copies;
}

type GitSetting = { key: string; value: string };

async function readGitSettings(git: Git, where: string[]): Promise<GitSetting[]> {
  const { stdout } = await git.attempt(["config", ...where, "-z", "--list"]);
  return splitAtNul(stdout.toString("utf8")).map((entry) => {
    const [, key = "", value = "true"] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry) ?? [];
    return { key, value };
  });
}

function formatGitSettings(settings: readonly GitSetting[]): string {
  const lines = settings.map(({ key, value }) => {
    const [, section, subsection, name] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(key) ?? [];
    return `[${section}${subsection === undefined ? "" : ` ${quoteSetting(subsection)}`}]\n\t${name} = ${quoteSetting(value)}\n`;
  });
  return lines.join("");
}

function removeGitCredentials(settings: readonly GitSetting[]): GitSetting[] {
  return settings
    .map(({ key, value }) => ({ key, value: /\.(push)?url$/.test(key) ? removeCredentials(value) : value }))
    .filter(({ key, value }) => !isGitCredential(key, value));
}

/** Git's settings, and the paths that they name: hooks, lists of ignored files, and the programs of filters. */
export async function copyGitSettings(directory: string, repository: Repository | undefined) {
  const git = repository?.git ?? openGit(directory);
  const { GIT_CONFIG_GLOBAL } = process.env;
  const usual = [join(getConfigHome(), "git/config"), join(homedir(), ".gitconfig")];
  const files = (GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : usual).filter((path) => readUpTo(path, LARGEST_FILE));
  const local = repository ? [join(repository.commonDir, "config")] : [];
  const copies: SettingsCopies = new Map();
  const all: GitSetting[] = [];
  for (const file of [...files, ...local]) {
    // What a file includes is written into its copy, so that the included files can stay hidden.
    const settings = await readGitSettings(git, ["--file", file, "--includes"]);
    const own = settings.filter(({ key }) => !/^include(if)?\./.test(key));
    const copy = formatGitSettings(removeGitCredentials(own));
    if (files.includes(file) || copy !== formatGitSettings(own)) copies.set(file, copy);
    all.push(...own);
  }
  const listValues = (pattern: RegExp): string[] => all.flatMap(({ key, value }) => (pattern.test(key) ? value : []));
  const named = listValues(/^core\.(hookspath|excludesfile|attributesfile)$|^lfs\.storage$/)
    .filter((path) => /^[~/]/.test(path))
    .map((path) => resolveProjectPath(directory, path));
  const hookFolders = [...named, ...(repository ? [join(repository.commonDir, "hooks")] : [])];
  const programs = [
    ...listValues(/^filter\./).flatMap((command) => command.match(/(?<=^|[\s"'])\/[^\s"']+/g) ?? []),
    ...hookFolders.flatMap((folder) => listFolder(folder).map((name) => join(folder, name))),
  ].filter((path) => !path.endsWith(".sample"));
  const alternates = repository && readUpTo(join(repository.commonDir, "objects/info/alternates"), LARGEST_FILE);
  const borrowed = alternates?.match(/^\/.*/gm) ?? [];
  return {
    copies,
    paths: [...named, ...borrowed, ...programs.flatMap((path) => followProgram(path))].filter(existsSync),
  };
}

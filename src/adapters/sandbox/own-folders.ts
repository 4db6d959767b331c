// The sandbox's own package caches and agent state, which take the place of the user's. They are kept for the project,
// so that a later run finds its packages and sessions.
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { listFolder, makePrivateFolder, PRIVATE_FILE, readBytes, replaceFile } from "../disk/files.ts";
import { getCacheHome, getCargoFolder, getDataHome, getGradleFolder, getStateHome } from "../disk/folders.ts";
import { toRealPath } from "../disk/paths.ts";
import type { Launcher } from "../process/launcher.ts";
import { removePlantedLinks } from "./confinement.ts";
import { exchangeLogin, type LoginFiles } from "./login.ts";
import type { Rule } from "./rules.ts";
import { fillStandIn, placeStandIn } from "./stand-in.ts";

/** A folder in which a program keeps its state, and which a variable can move. Names are paths in it. */
export interface StateFolder {
  variable: string;
  /** The user's own folder. */
  folder: string;
  /** What the program reads from the user's folder, and cannot be changed. */
  linked?: string[];
  /** What the program also writes, each with its source if that is elsewhere. Changes stay in the sandbox. */
  copied?: (string | [name: string, source: string])[];
  /** Empty files that the program needs. If there are any, the folder is read-only. */
  required?: string[];
  /** Other paths of the user's that the program reads. */
  alsoReads?: string[];
  /** The program's files of settings, which name its provider's variables. A relative path is in the project. */
  settings?: string[];
  inlineSettings?: string;
  /**
   * The login's name in the Keychain of macOS, the variables that can replace that login, and how to set such a
   * variable.
   */
  keychain?: { service: string; variables: RegExp; remedy: string };
  /** JSON files that hold the program's login. */
  logins?: string[];
  /** Other files that hold logins, each with the function that exchanges those. */
  loginStores?: Record<string, (files: LoginFiles, launchers: Launchers) => Promise<void>>;
}

export type Launchers = Record<"outside" | "inside", Launcher>;

export const PNPM_STORE = "pnpm_config_store_dir";
const CACHES = [
  ...["npm_config_cache", "YARN_CACHE_FOLDER", "YARN_GLOBAL_FOLDER", "BUN_INSTALL_CACHE_DIR"],
  ...["PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR", "GOCACHE", "GOMODCACHE", "NUGET_PACKAGES"],
  ...["COMPOSER_CACHE_DIR", "DENO_DIR", "npm_config_store_dir", PNPM_STORE],
];
/** Folders of the user's data that a program writes to, so that a link to them would break it. */
const WRITTEN_DATA = /^(opencode|pnpm|keyrings|ralphproof|virtualenv|NuGet)$/;
/** The one agent that keeps its login in a folder which the checks use too. */
const AGENTS_DATA = "XDG_DATA_HOME/opencode";

function listCommonFolders(env: NodeJS.ProcessEnv): StateFolder[] {
  const gradle = getGradleFolder(env);
  const scripts = listFolder(join(gradle, "init.d")).map((name) => `init.d/${name}`);
  return [
    { variable: "XDG_DATA_HOME", folder: getDataHome() },
    { variable: "XDG_STATE_HOME", folder: getStateHome() },
    { variable: "XDG_CACHE_HOME", folder: getCacheHome() },
    {
      variable: "CARGO_HOME",
      folder: getCargoFolder(env),
      linked: ["config.toml", "config", "credentials.toml"],
    },
    // Go notes here what its checksum database has said, and verifies no new module unless it can.
    { variable: "GOPATH", folder: env.GOPATH?.split(delimiter)[0] || join(homedir(), "go"), linked: ["bin", "src"] },
    {
      variable: "GRADLE_USER_HOME",
      folder: gradle,
      linked: ["gradle.properties", "init.gradle", "jdks", ...scripts],
      alsoReads: [join(gradle, "jdks")],
    },
  ];
}

/** `root` is ours. The agent can write in `root/home` and nowhere else in it. */
export function openOwnFolders(root: string, runtimesFolders: readonly StateFolder[], env: NodeJS.ProcessEnv) {
  const home = join(root, "home");
  const common = listCommonFolders(env);
  const folders = [...common, ...runtimesFolders].map((each) => ({ ...each, own: join(home, each.variable) }));
  const locateLoginFiles = ({ variable, folder, own }: (typeof folders)[number], name: string): LoginFiles => ({
    users: join(folder, name),
    copy: join(own, name),
    base: join(root, variable, name),
  });
  const logins = folders.flatMap((each) => (each.logins ?? []).map((name) => locateLoginFiles(each, name)));
  const stores = folders.flatMap((each) =>
    Object.entries(each.loginStores ?? {}).map(([name, exchange]) => ({
      files: locateLoginFiles(each, name),
      exchange,
    })),
  );
  const maven = `-Dmaven.repo.local=${join(home, "maven")}`;
  const nameFolders = (some: readonly StateFolder[]): Record<string, string> =>
    Object.fromEntries(some.map(({ variable }) => [variable, join(home, variable)]));
  makePrivateFolder(home);

  return {
    home,
    /** The user's own login files. */
    logins: [...logins, ...stores.map(({ files }) => files)].map(({ users }) => users),
    /** What the checks read of the user's folders. */
    shown: common.flatMap(({ alsoReads = [] }) => alsoReads),

    /** The state of an agent, from this run or an earlier one, is hidden from all but that agent. */
    listRules(isAgent: boolean): Rule[] {
      const agents = isAgent ? runtimesFolders : [];
      const open = [...CACHES, "maven", "tools", ...[...common, ...agents].map(({ variable }) => variable)];
      const hidden = listFolder(home).filter((name) => !open.includes(name));
      if (!agents.some(({ variable }) => AGENTS_DATA.startsWith(variable))) hidden.push(AGENTS_DATA);
      const readOnly = agents.filter(({ required }) => required).map(({ variable }) => variable);
      // An agent may have made one of these a link, so none is resolved.
      const toRule = (access: "none" | "read", name: string): Rule => ({ path: join(toRealPath(home), name), access });
      return [...hidden.map((name) => toRule("none", name)), ...readOnly.map((name) => toRule("read", name))];
    },
    exchangeLogins: (): void => logins.forEach(exchangeLogin),
    async exchangeStoredLogins(launchers: Launchers): Promise<void> {
      for (const { files, exchange } of stores) await exchange(files, launchers);
    },
    variables: {
      ...Object.fromEntries(CACHES.map((name) => [name, join(home, name)])),
      ...nameFolders(common),
      // Maven splits this at spaces.
      ...(!/\s/.test(maven) && { MAVEN_OPTS: `${env.MAVEN_OPTS ?? ""} ${maven}`.trim() }),
    },
    agentsVariables: nameFolders(runtimesFolders),

    /** `rules` say what is shown of the user's folders. */
    fill(rules: readonly Rule[]): void {
      for (const { variable, folder, own, linked = [], copied = [], required = [] } of folders) {
        removePlantedLinks(own);
        makePrivateFolder(own);
        if (variable.startsWith("XDG_")) fillStandIn(folder, own, rules, WRITTEN_DATA);
        for (const name of linked) placeStandIn(join(folder, name), join(own, name), rules);
        for (const name of required) replaceFile(join(own, name), "", false);
        for (const entry of copied) {
          const name = typeof entry === "string" ? entry : entry[0];
          const source = typeof entry === "string" ? join(folder, entry) : entry[1];
          const bytes = readBytes(source);
          if (bytes) replaceFile(join(own, name), bytes, false, PRIVATE_FILE);
        }
      }
    },
  };
}

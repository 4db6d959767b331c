// The sandbox's own package caches and agent state, which take the place of the user's. They are kept for the project,
// so that a later run finds its packages and sessions.
import { symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { listFolder, makePrivateFolder, PRIVATE_FILE, readBytes, replaceFile } from "../disk/files.ts";
import { cacheHome, dataHome, stateHome } from "../disk/folders.ts";
import { statOf } from "../git/disk.ts";
import type { Launcher } from "../process/launcher.ts";
import { removePlantedLinks } from "./confinement.ts";
import { exchangeLogin, type LoginFiles } from "./login.ts";

/** A folder in which a program keeps its state, and which a variable can move. Names are paths in it. */
export interface StateFolder {
  variable: string;
  /** Where the user's own is. */
  folder: string;
  /** What is read from the user's, and cannot be changed. */
  linked?: string[];
  /** What the program also writes, each with its source if that is elsewhere. Changes stay in the sandbox. */
  copied?: (string | [name: string, source: string])[];
  /** Empty files that it needs. With these the folder is read-only. */
  required?: string[];
  /** JSON files that hold its login, and other files with what exchanges the logins in them. */
  logins?: string[];
  loginStores?: Record<string, (files: LoginFiles, launchers: Launchers) => Promise<void>>;
}

export type Launchers = Record<"outside" | "inside", Launcher>;

const CACHES = ["npm_config_cache", "YARN_CACHE_FOLDER", "YARN_GLOBAL_FOLDER", "BUN_INSTALL_CACHE_DIR"]
  .concat(["PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR", "GOCACHE", "GOMODCACHE", "NUGET_PACKAGES"])
  .concat(["COMPOSER_CACHE_DIR", "DENO_DIR", "npm_config_store_dir", "pnpm_config_store_dir"]);
/** Folders of the user's data that a program writes to, so that a link to them would break it. */
const WRITTEN_DATA = /^(opencode|pnpm|keyrings|ralphproof|virtualenv|NuGet)$/;
/** Caches that hold programs which tests start, and that nothing in a test would download again. */
const PROGRAM_CACHES = ["ms-playwright", "Cypress", "node/corepack"];

function commonFolders(env: NodeJS.ProcessEnv): StateFolder[] {
  const at = (variable: string, name: string): Pick<StateFolder, "variable" | "folder"> => ({
    variable,
    folder: env[variable] || join(homedir(), name),
  });
  const data = listFolder(dataHome()).filter((name) => !WRITTEN_DATA.test(name));
  return [
    { variable: "XDG_DATA_HOME", folder: dataHome(), linked: data },
    { variable: "XDG_STATE_HOME", folder: stateHome() },
    { variable: "XDG_CACHE_HOME", folder: cacheHome(), linked: PROGRAM_CACHES },
    { ...at("CARGO_HOME", ".cargo"), linked: ["config.toml", "config"] },
    { ...at("GRADLE_USER_HOME", ".gradle"), linked: ["gradle.properties", "init.gradle", "init.d", "jdks"] },
  ];
}

/** `root` is ours. The agent can write in `root/home` and nowhere else in it. */
export function ownFoldersIn(root: string, ofRuntimes: readonly StateFolder[], env: NodeJS.ProcessEnv) {
  const home = join(root, "home");
  const folders = [...commonFolders(env), ...ofRuntimes].map((each) => ({ ...each, own: join(home, each.variable) }));
  const filesOf = ({ variable, folder, own }: (typeof folders)[number], name: string): LoginFiles => ({
    users: join(folder, name),
    copy: join(own, name),
    base: join(root, variable, name),
  });
  const logins = folders.flatMap((each) => (each.logins ?? []).map((name) => filesOf(each, name)));
  const stores = folders.flatMap((each) =>
    Object.entries(each.loginStores ?? {}).map(([name, exchange]) => ({ files: filesOf(each, name), exchange })),
  );
  const maven = `-Dmaven.repo.local=${join(home, "maven")}`;
  makePrivateFolder(home);

  return {
    home,
    /** The user's own login files. */
    logins: [...logins, ...stores.map(({ files }) => files)].map(({ users }) => users),
    readOnly: folders.filter(({ required }) => required).map(({ own }) => own),
    exchangeLogins: (): void => logins.forEach(exchangeLogin),
    async exchangeStoredLogins(launchers: Launchers): Promise<void> {
      for (const { files, exchange } of stores) await exchange(files, launchers);
    },
    variables: {
      ...Object.fromEntries(CACHES.map((name) => [name, join(home, name)])),
      ...Object.fromEntries(folders.map(({ variable, own }) => [variable, own])),
      // Maven splits this at spaces.
      ...(!/\s/.test(maven) && { MAVEN_OPTS: `${env.MAVEN_OPTS ?? ""} ${maven}`.trim() }),
    },

    fill(): void {
      for (const { folder, own, linked = [], copied = [], required = [] } of folders) {
        removePlantedLinks(own);
        makePrivateFolder(own);
        for (const name of linked.filter((each) => statOf(folder, each) && !statOf(own, each))) {
          removePlantedLinks(dirname(join(own, name)));
          makePrivateFolder(dirname(join(own, name)));
          symlinkSync(join(folder, name), join(own, name));
        }
        for (const name of required) replaceFile(join(own, name), "", false);
        for (const entry of copied) {
          const [name, source] = typeof entry === "string" ? [entry, join(folder, entry)] : entry;
          const bytes = readBytes(source);
          if (bytes) replaceFile(join(own, name), bytes, false, PRIVATE_FILE);
        }
      }
    },
  };
}

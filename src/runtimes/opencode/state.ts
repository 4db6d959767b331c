import { homedir } from "node:os";
import { join } from "node:path";
import { listFolder } from "../../adapters/disk/files.ts";
import {
  getCacheHome,
  getConfigHome,
  getDataHome,
  getOpenCodeConfigFolder,
  getStateHome,
} from "../../adapters/disk/folders.ts";
import type { StateFolder } from "../../adapters/sandbox/own-folders.ts";
import { exchangeDatabaseLogins } from "./login-database.ts";

/**
 * OpenCode's first start writes a .gitignore beside its settings. Until it has, the sandbox needs a writable mirror of
 * them.
 */
function mirrorSettingsFolder(): StateFolder[] {
  const settings = listFolder(getOpenCodeConfigFolder());
  if (settings.includes(".gitignore")) return [];
  const linked = settings.map((name) => `opencode/${name}`);
  return [{ variable: "XDG_CONFIG_HOME", folder: getConfigHome(), linked, required: ["opencode/.gitignore"] }];
}

/** OpenCode's settings, and the instructions and skills that it shares with other agents. */
function findWhatItReads(): Pick<StateFolder, "alsoReads" | "settings" | "inlineSettings"> {
  const { OPENCODE_CONFIG, OPENCODE_CONFIG_DIR, OPENCODE_CONFIG_CONTENT = "" } = process.env;
  const folders = [getOpenCodeConfigFolder(), join(homedir(), ".opencode"), OPENCODE_CONFIG_DIR ?? []].flat();
  const shared = [".claude/CLAUDE.md", ".claude/skills", ".agents/skills"].map((name) => join(homedir(), name));
  const files = [...folders, ".", ".opencode"].flatMap((folder) =>
    ["opencode.json", "opencode.jsonc"].map((name) => join(folder, name)),
  );
  return {
    alsoReads: [...folders, ...shared],
    settings: [OPENCODE_CONFIG ?? [], files].flat(),
    inlineSettings: OPENCODE_CONFIG_CONTENT,
  };
}

export const listStateFolders = (): StateFolder[] => [
  ...mirrorSettingsFolder(),
  {
    variable: "XDG_DATA_HOME",
    folder: getDataHome(),
    logins: ["opencode/auth.json", "opencode/mcp-auth.json"],
    loginStores: { "opencode/opencode.db": exchangeDatabaseLogins },
    ...findWhatItReads(),
  },
  // The model that the user last chose is the default.
  { variable: "XDG_STATE_HOME", folder: getStateHome(), copied: ["opencode/model.json"] },
  { variable: "XDG_CACHE_HOME", folder: getCacheHome(), copied: ["opencode/models.json"], linked: ["opencode/bin/rg"] },
];

import { listFolder } from "../../adapters/disk/files.ts";
import { cacheHome, configHome, dataHome, opencodeConfigFolder, stateHome } from "../../adapters/disk/folders.ts";
import type { StateFolder } from "../../adapters/sandbox/own-folders.ts";
import { exchangeDatabaseLogins } from "./login-database.ts";

/** It only reads its settings, once its first start has put a .gitignore beside them. Without one it gets a mirror. */
function settingsFolder(): StateFolder[] {
  const settings = listFolder(opencodeConfigFolder());
  if (settings.includes(".gitignore")) return [];
  const others = listFolder(configHome()).filter((name) => name !== "opencode");
  const linked = [...others, ...settings.map((name) => `opencode/${name}`)];
  return [{ variable: "XDG_CONFIG_HOME", folder: configHome(), linked, required: ["opencode/.gitignore"] }];
}

export const stateFolders = (): StateFolder[] => [
  ...settingsFolder(),
  {
    variable: "XDG_DATA_HOME",
    folder: dataHome(),
    logins: ["opencode/auth.json", "opencode/mcp-auth.json"],
    loginStores: { "opencode/opencode.db": exchangeDatabaseLogins },
  },
  // The model that the user last chose is the default.
  { variable: "XDG_STATE_HOME", folder: stateHome(), copied: ["opencode/model.json"] },
  { variable: "XDG_CACHE_HOME", folder: cacheHome(), copied: ["opencode/models.json"], linked: ["opencode/bin/rg"] },
];

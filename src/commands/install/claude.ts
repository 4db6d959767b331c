import { join } from "node:path";
import { replaceFile } from "../../adapters/disk/files.ts";
import { getClaudeFolder } from "../../adapters/disk/folders.ts";
import { placeCopy, removeCopy } from "./copies.ts";
import { type Installer, mcpCommand } from "./installer.ts";

/** Claude Code loads a plugin that it finds among the skills, so no settings are edited. */
const pluginFolder = (): string => join(getClaudeFolder(), "skills", "ralphproof");

export const claude: Installer = {
  install() {
    const folder = pluginFolder();
    placeCopy("claude", folder);
    const servers = { mcpServers: { ralph: mcpCommand("claude") } };
    replaceFile(join(folder, ".mcp.json"), `${JSON.stringify(servers, null, 2)}\n`);
    return [folder];
  },
  uninstall: () => [pluginFolder()].filter(removeCopy),
  next: "Restart Claude Code, then type /ralph-loop or /super-ralph.",
};

import { join } from "node:path";
import { replaceFile } from "../../adapters/disk/files.ts";
import { getClaudeFolder } from "../../adapters/disk/folders.ts";
import { placeCopy, removeCopy } from "./copies.ts";
import { buildMcpCommand, type Installer } from "./installer.ts";

/** Claude Code loads a plugin that it finds among the skills, so no settings are edited. */
const getPluginFolder = (): string => join(getClaudeFolder(), "skills", "ralphproof");

export const claude: Installer = {
  install() {
    const folder = getPluginFolder();
    placeCopy("claude", folder);
    const servers = { mcpServers: { ralph: buildMcpCommand("claude") } };
    replaceFile(join(folder, ".mcp.json"), `${JSON.stringify(servers, null, 2)}\n`);
    return [folder];
  },
  uninstall: () => [getPluginFolder()].filter(removeCopy),
  next: "Restart Claude Code, then type /ralph-loop or /super-ralph.",
};

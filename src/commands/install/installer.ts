import { join } from "node:path";
import { packageRoot } from "../../adapters/disk/package.ts";

/** Sets one host up for the user. Each method gives the files and folders that it changed. */
export interface Installer {
  /** Where the installer writes, if the user can choose between the project and the home. */
  folder?: string;
  install(): string[];
  uninstall(): string[];
  /** What the user should know of the host's settings, as they are afterwards. */
  note?(): string | undefined;
  /** What to do after the install. */
  next: string;
}

/** How a host starts this copy's MCP server, with itself as the runtime. */
export const buildMcpCommand = (runtime: "claude" | "codex"): { command: string; args: string[] } => ({
  command: "node",
  args: [join(packageRoot, "dist", "cli.js"), "mcp", "--commands", "--runtime", runtime],
});

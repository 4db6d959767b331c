import { splitCommands } from "../../lib/shell-line.ts";

/** On Windows the agent may run commands through Claude Code's PowerShell tool, which rules for Bash do not cover. */
const listShellTools = (platform: NodeJS.Platform): string[] =>
  platform === "win32" ? ["Bash", "PowerShell"] : ["Bash"];

/** The permission rules that let the agent run the checks. Claude Code judges each command of a line by itself. */
export function buildAllowRules(checks: readonly string[], platform: NodeJS.Platform = process.platform): string[] {
  const commands = checks.flatMap((check) => [check.trim(), ...splitCommands(check).map(({ text }) => text)]);
  const escaped = [...new Set(commands)].filter(Boolean).map((command) => command.replace(/[\\()]/g, "\\$&"));
  return listShellTools(platform).flatMap((tool) => escaped.map((command) => `${tool}(${command})`));
}

import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import * as z from "zod";
import { readText, replaceFile } from "../../adapters/disk/files.ts";
import { getCodexFolder } from "../../adapters/disk/folders.ts";
import { WORKER_VARIABLE } from "../../adapters/process/worker.ts";
import { getMessage, InputError } from "../../lib/errors.ts";
import { placeCopy, refuseForeign, removeCopy } from "./copies.ts";
import { buildMcpCommand, type Installer } from "./installer.ts";

const SKILLS = ["ralph-loop", "super-ralph"];
const SERVER = "ralph";
const NOTE = "# Added by `ralph-loop install --host codex`.";
/** ralph_iterate lasts a turn, a check and a review, and Codex gives a tool one minute. */
const TOOL_SECONDS = 2 * 3600;
/** Codex passes a server almost no variables. Ours needs these to start Codex, git and the user's checks. */
const VARIABLES = [
  WORKER_VARIABLE,
  "CODEX_HOME",
  "CODEX_API_KEY",
  "OPENAI_API_KEY",
  "OPENAI_BASE_URL",
  "XDG_CONFIG_HOME",
  "XDG_STATE_HOME",
  "XDG_CACHE_HOME",
  "XDG_DATA_HOME",
  "SSH_AUTH_SOCK",
  "HTTP_PROXY",
  "HTTPS_PROXY",
  "NO_PROXY",
  "http_proxy",
  "https_proxy",
  "no_proxy",
];

const configSchema = z.object({
  model_providers: z.record(z.string(), z.object({ env_key: z.string().optional() })).default({}),
  mcp_servers: z.record(z.string(), z.looseObject({ env_vars: z.array(z.unknown()).default([]) })).default({}),
});

const getConfigFile = (): string => join(getCodexFolder(), "config.toml");
const getSkillFolder = (name: string): string => join(getCodexFolder(), "skills", name);

function readConfig(text: string, remedy: string): z.infer<typeof configSchema> {
  try {
    return configSchema.parse(parse(text.replace(/^\uFEFF/, "")));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : getMessage(error).split("\n")[0];
    throw new InputError(`${getConfigFile()}: ${cause}. ${remedy}`);
  }
}

/** The text without our note and our server's tables. Each is found by its heading, as Codex may add others between. */
function withoutServer(text: string): string {
  const lines = text.replace(new RegExp(`(^|\\r?\\n)${NOTE}\\r?\\n`), "").split(/(?<=\n)/);
  let isInOurTable = false;
  let kept = "";
  for (const [index, line] of lines.entries()) {
    const isHeading = /^\s*\[.*\]\s*(#.*)?\s*$/.test(line);
    if (isHeading) isInOurTable = new RegExp(`^\\s*\\[mcp_servers\\.${SERVER}[.\\]]`).test(line);
    const isComment = /^\s*#/.test(line);
    const isGapBeforeOthers = !line.trim() && /^\s*(#|\[(?!mcp_servers\.ralph\.))/.test(lines[index + 1] ?? "");
    if (!isInOurTable || isGapBeforeOthers || isComment) kept += line;
  }
  return kept;
}

/** The config with our server. Settings that the user added to the server of an earlier install stay. */
function withServer(text: string): string {
  const config = readConfig(text, "Correct it and try again.");
  const earlier = config.mcp_servers[SERVER];
  if (earlier && !text.includes(NOTE))
    throw new InputError(
      `${getConfigFile()} already has an MCP server "${SERVER}". Remove or rename it and try again.`,
    );
  const keys = Object.values(config.model_providers).flatMap(({ env_key }) => env_key ?? []);
  const env_vars = [...new Set([...(earlier?.env_vars ?? []), ...VARIABLES, ...keys])];
  const server = { tool_timeout_sec: TOOL_SECONDS, ...earlier, ...buildMcpCommand("codex"), env_vars };
  const rest = earlier ? withoutServer(text) : text;
  const gap = rest && (rest.endsWith("\n") ? "\n" : "\n\n");
  const block = `${gap}${NOTE}\n${stringify({ mcp_servers: { [SERVER]: server } }).trim()}\n`;
  const edited = rest + (text.includes("\r\n") ? block.replaceAll("\n", "\r\n") : block);
  readConfig(edited, "Write its MCP servers as [mcp_servers.<name>] tables and try again.");
  return edited;
}

export const codex: Installer = {
  install() {
    const text = withServer(readText(getConfigFile()) ?? "");
    for (const name of SKILLS) refuseForeign(getSkillFolder(name));
    for (const name of SKILLS) placeCopy(join("codex", name), getSkillFolder(name));
    replaceFile(getConfigFile(), text);
    return [getConfigFile(), ...SKILLS.map(getSkillFolder)];
  },
  uninstall() {
    const text = readText(getConfigFile()) ?? "";
    const hasServer = text.includes(NOTE);
    if (hasServer) {
      const edited = withoutServer(text);
      readConfig(edited, `Remove [mcp_servers.${SERVER}] by hand.`);
      replaceFile(getConfigFile(), edited);
    }
    return [...(hasServer ? [getConfigFile()] : []), ...SKILLS.map(getSkillFolder).filter(removeCopy)];
  },
  next: "Restart Codex, then type $ralph-loop or $super-ralph.",
};

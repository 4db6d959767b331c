import { join } from "node:path";
import { parse } from "smol-toml";
import * as z from "zod";
import { readText } from "../../adapters/disk/files.ts";
import { getCodexFolder } from "../../adapters/disk/folders.ts";

/** A call's time limit in the protocol's SDKs, and in most clients. Few of them wait longer for a call that reports progress. */
const USUAL_SECONDS = 60;
/** Claude Code's own default is over a day. */
const CLAUDE_SECONDS = 24 * 3600;
/** How much of its client's limit a call may use. */
const USABLE = 5 / 6;

const secondsSchema = z.coerce.number().positive().optional().catch(undefined);
const codexSchema = z.object({ mcp_servers: z.object({ ralph: z.object({ tool_timeout_sec: secondsSchema }) }) });

function readCodexLimit(env: NodeJS.ProcessEnv): number | undefined {
  try {
    const text = readText(join(getCodexFolder(env), "config.toml")) ?? "";
    return codexSchema.parse(parse(text)).mcp_servers.ralph.tool_timeout_sec;
  } catch {
    // The server was set up in some other way, so the shortest likely limit is assumed.
    return undefined;
  }
}

function findClientLimit(client: string, env: NodeJS.ProcessEnv): number | undefined {
  if (client === "claude-code") return (secondsSchema.parse(env.MCP_TOOL_TIMEOUT) ?? CLAUDE_SECONDS * 1000) / 1000;
  return client.startsWith("codex") ? readCodexLimit(env) : undefined;
}

/** How long a call may take before it is answered. `client` is the name that the client gave for itself. */
export function findAnswerLimitMs(client: string, env: NodeJS.ProcessEnv): number {
  const limit = secondsSchema.parse(env.RALPH_MCP_TIMEOUT) ?? findClientLimit(client, env) ?? USUAL_SECONDS;
  return Math.round(Math.min(limit, CLAUDE_SECONDS) * 1000 * USABLE);
}

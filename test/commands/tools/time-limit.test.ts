import { expect, test } from "vitest";
import { findAnswerLimitMs } from "../../../src/hosts/mcp/time-limit.ts";
import { scratch, writeFiles } from "../../support/files.ts";

test.each([
  ["any", {}, 50],
  ["any", { RALPH_MCP_TIMEOUT: "600" }, 500],
  ["any", { RALPH_MCP_TIMEOUT: "long" }, 50],
  ["claude-code", {}, 72_000],
  ["claude-code", { MCP_TOOL_TIMEOUT: "30000" }, 25],
])("a call of the client %s with %j is answered within %i seconds", (client, env, seconds) => {
  expect(findAnswerLimitMs(client, env)).toBe(seconds * 1000);
});

test.each([
  ["[mcp_servers.ralph]\ntool_timeout_sec = 7200\n", 6000],
  ["[mcp_servers.other]\ntool_timeout_sec = 7200\n", 50],
])("Codex with the config %j is answered within %i seconds", (config, seconds) => {
  const CODEX_HOME = scratch();
  writeFiles(CODEX_HOME, { "config.toml": config });
  expect(findAnswerLimitMs("codex-mcp-client", { CODEX_HOME })).toBe(seconds * 1000);
});

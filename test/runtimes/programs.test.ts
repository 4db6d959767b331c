import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createLauncher } from "../../src/adapters/process/launcher.ts";
import { buildAllowRules } from "../../src/runtimes/claude/allow-rules.ts";
import { ClaudeReader } from "../../src/runtimes/claude/reader.ts";
import { readRetryFailure } from "../../src/runtimes/codex/failure.ts";
import { toComparableResult } from "../../src/runtimes/codex/results.ts";
import { findSandboxWarnings } from "../../src/runtimes/codex/sandbox.ts";
import { exemptLoopback } from "../../src/runtimes/opencode/proxy.ts";
import { RUNTIMES } from "../../src/runtimes/registry.ts";
import { checkVersion } from "../../src/runtimes/versions.ts";
import { scratch, writeFiles } from "../support/files.ts";

test("on Windows the checks are allowed in PowerShell too", () => {
  const rules = ["a && b\\\\c", "a", "b\\\\c"];
  const of = (tool: string) => rules.map((rule) => `${tool}(${rule})`);
  expect(buildAllowRules(["a && b\\c"], "linux")).toEqual(of("Bash"));
  expect(buildAllowRules(["a && b\\c"], "win32")).toEqual([...of("Bash"), ...of("PowerShell")]);
});

test.each([
  [{ subtype: "error_during_execution", is_error: false }, { ended: "failed" }],
  [{ subtype: "success", is_error: false, result: "Words." }, { text: "Words." }],
  [{ subtype: "success" }, undefined],
])("Claude Code's result %j with no readable message gives %j", (result, end) => {
  const reader = new ClaudeReader(
    () => undefined,
    undefined,
    1000,
    () => undefined,
  );
  reader.readLine(JSON.stringify({ type: "result", ...result }));
  expect({ end: reader.end() }).toMatchObject({ end });
});

test("Codex's notice of a retry is read for its error", () => {
  expect(readRetryFailure("Reconnecting... 1/5 (unexpected status 402 Payment Required: No)")?.cause).toBe("credit");
  expect(readRetryFailure("Reconnecting... waiting for network")).toBeUndefined();
});

test.each([
  "Chunk ID: 025f8c\nWall time: 5.0 seconds\nProcess running with session ID 16881\nOutput:\n",
  'Script completed\nOutput:\n\n{"chunk_id":"e1daf6","session_id":21876,"original_token_count":0,"output":""}',
])("waiting for a command that still runs is no result: %j", (output) => {
  expect(toComparableResult(output)).toBeUndefined();
});

test.each([
  "fatal: Unable to create '/project/.git/index.lock': Read-only file system",
  "kill: (1): Operation not permitted",
])("%s is not blamed on the sandbox's settings", (output) => {
  expect(findSandboxWarnings(output)).toEqual([]);
});

function versionOf(name: "codex" | "claude", script: string) {
  const folder = scratch();
  writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, name), 0o755);
  return checkVersion(RUNTIMES[name], createLauncher({ PATH: folder }), folder);
}

test("a program that is too old or broken is refused, with the remedy", async () => {
  await expect(versionOf("codex", "echo codex-cli 0.99.0")).rejects.toThrow(/^Codex 0\.99\.0 is too old.*npm install/);
  await expect(versionOf("claude", "echo '2.1.9 (Claude Code)'")).rejects.toThrow(/^Claude Code 2\.1\.9 is too old/);
  await expect(versionOf("claude", "echo Broken >&2; exit 1")).rejects.toThrow("claude --version failed: Broken");
  for (const version of ["1.0.0", "0.0.0"]) expect(await versionOf("codex", `echo ${version}`)).toBe(version);
  expect(await checkVersion(RUNTIMES.codex, createLauncher({ PATH: scratch() }), scratch())).toBeUndefined();
});

test.each([
  [{}, undefined],
  [{ HTTP_PROXY: "proxy" }, "127.0.0.1,localhost,::1"],
  [{ http_proxy: "proxy", NO_PROXY: "localhost, .corp" }, "localhost,.corp,127.0.0.1,::1"],
  [{ HTTP_PROXY: "proxy", NO_PROXY: "*", no_proxy: "*" }, "*"],
])("with %j the hosts without a proxy are %s", (given, hosts) => {
  const env: NodeJS.ProcessEnv = { ...given };
  exemptLoopback(env);
  expect({ NO_PROXY: env.NO_PROXY, no_proxy: env.no_proxy }).toEqual({ NO_PROXY: hosts, no_proxy: hosts });
});

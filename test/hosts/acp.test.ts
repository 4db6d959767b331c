// What is particular to the Agent Client Protocol, on real agents.
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { claudeAcpEnv, codexAcpEnv, copilotEnv, geminiEnv, qwenEnv } from "../support/acp.ts";
import { claudeEnv } from "../support/claude.ts";
import { git, gitProject } from "../support/files.ts";
import { APPROVED, DONE, work } from "../support/model/script.ts";
import { type Model, startModel } from "../support/model/server.ts";
import { opencodeEnv } from "../support/opencode.ts";
import { iterationOf } from "../support/projects.ts";
import { spawnRalph } from "../support/ralph.ts";
import { wideOnly } from "../support/wide.ts";

let model: Model;
beforeAll(async () => {
  model = await startModel();
});
afterAll(() => model.close());

const OPENCODE = ["--runtime", "acp", "--agent-command", "opencode acp"];
const start = (env: object, directory: string, ...args: string[]) =>
  spawnRalph(inject("package").root, env, directory, args);

test.each([
  ["OpenCode 2, which calls it a cancel", (url) => opencodeEnv(url, { permission: { bash: "ask" } }), OPENCODE],
  ["Copilot, which ends its turn", copilotEnv, ["--runtime", "copilot"]],
  ["Gemini, which goes on", geminiEnv, ["--runtime", "gemini"]],
])("without --auto an edit and the check are allowed, and a refusal is no cancel: %s", async (_, envFor, flags) => {
  const directory = gitProject();
  const calls = [
    { write: `${directory}/a.txt`, content: "a" },
    { shell: "test -f a.txt" },
    { shell: "touch refused.txt" },
  ];
  model.play(({ prompt, results }) =>
    prompt.includes("Refused:") || results.length > 2 ? DONE : { calls: [calls[results.length]] },
  );
  const { code, stdout } = await start(
    envFor(model.url),
    directory,
    "Work",
    "--verify",
    "test -f a.txt",
    "--no-review",
    ...flags,
  ).ended;
  expect({ code, gitStatus: git(directory, "status", "--short") }, stdout).toEqual({ code: 0, gitStatus: "?? a.txt" });
  expect(stdout).toMatch(/^1 iteration [^]*Permissions refused \(--auto approves them\): shell touch refused\.txt$/m);
});

test.each([
  ["claude-acp", claudeAcpEnv],
  ["codex-acp", codexAcpEnv],
])("%s works and reviews in the sandbox", async (runtime, envFor) => {
  const directory = gitProject();
  model.play((request) =>
    request.role === "reviewer"
      ? work(request, [{ shell: "cat a.txt" }], request.results.join().includes("built") ? APPROVED : "It is unread.")
      : work(request, [{ shell: "echo built > a.txt" }], DONE),
  );
  const flags = ["--runtime", runtime, "--auto", "--sandbox", "workspace-write", "--json"];
  const { code, json, stderr } = await start(envFor(model.url), directory, "Work", ...flags).ended;
  expect({ code, ...json }, stderr).toMatchObject({ code: 0, status: "approved", iterations: 1 });
});

test("OpenCode's price stops a run, and is not counted twice after a restart", { tags: "wide" }, async () => {
  const [directory, env] = [gitProject(), opencodeEnv(model.url)];
  model.play((request) => work(request, [{ shell: `echo ${iterationOf(request)} > a.txt` }], "More to do."));
  const first = await start(env, directory, "Work", "--max-cost", "0.004", "--json", ...OPENCODE).ended;
  expect(first.json).toMatchObject({ status: "budget_reached", iterations: 2 });
  const { json } = await start(env, directory, "resume", "--max-cost", "1", "--max", "3", "--json").ended;
  // OpenCode adds the request for the session's title.
  expect(json.cost).toBeCloseTo((model.requests.length + 1) * 0.0012, 6);
});

test("--max-tokens alone is refused for OpenCode 1, which reports only its last request", {
  tags: "wide",
}, async () => {
  const { code, stderr } = await start(
    opencodeEnv(model.url, {}, 1),
    gitProject(),
    "Work",
    "--max-tokens",
    "1M",
    ...OPENCODE,
  ).ended;
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(/not all of its tokens.*--max-time/) });
});

test.each([
  ["OpenCode, which goes silent", opencodeEnv, OPENCODE, /was silent for 4s/],
  ["Copilot, which ends its turn", copilotEnv, ["--runtime", "copilot"], /429/],
])("a rate limit is a wait, and no iteration: %s", { tags: "wide" }, async (_, envFor, flags, cause) => {
  model.play(() => ({ status: 429, headers: { "retry-after": "3600" } }));
  const { child, output, ended } = start(
    envFor(model.url),
    gitProject(),
    "Work",
    "--silence-timeout",
    "4s",
    "--json",
    ...flags,
  );
  await expect.poll(() => output.stderr).toMatch(/The provider failed .*Trying again/);
  child.kill("SIGINT");
  expect({ stderr: output.stderr, iterations: (await ended).json.iterations }).toEqual({
    stderr: expect.stringMatching(cause),
    iterations: 0,
  });
});

test("with no login, doctor and a run both say how to log in", { tags: "wide" }, async () => {
  const { GEMINI_API_KEY, GOOGLE_GEMINI_BASE_URL, ...env } = geminiEnv(model.url);
  const doctor = await start(env, gitProject(), "doctor", "--runtime", "gemini").ended;
  expect({ code: doctor.code, stdout: doctor.stdout }).toEqual({
    code: 1,
    stdout: expect.stringMatching(/note +opencode[^]*FAIL +models .*set GEMINI_API_KEY/),
  });
  const run = await start(env, gitProject(), "Work", "--runtime", "gemini").ended;
  expect({ code: run.code, stdout: run.stdout }).toEqual({
    code: 4,
    stdout: expect.stringContaining("To log in, run `gemini` once"),
  });
});

test.each([["claude", "qwen", "Bash", "read_file"], ...wideOnly(["qwen", "claude", "run_shell_command", "Read"])])(
  "%s works and %s reviews",
  async (worker, reviewer, workersTool, reviewersTool) => {
    const [qwen, claude] = [qwenEnv(model.url), claudeEnv(model.url)];
    const env = { ...claude, ...qwen, PATH: `${qwen.PATH}:${claude.PATH}` };
    model.play((request) => (request.role === "reviewer" ? APPROVED : work(request, [{ shell: "touch a.txt" }], DONE)));
    const flags = [
      "--runtime",
      worker,
      "--review-runtime",
      reviewer,
      "--auto",
      "--model",
      worker === "qwen" ? "main" : "big",
    ];
    const { code, stdout } = await start(env, gitProject(), "Work", ...flags).ended;
    expect({ code, stdout }).toEqual({
      code: 0,
      stdout: expect.stringContaining(`By ${reviewer}'s default model: 1 reviewer turn`),
    });
    expect(model.turns().map(({ tools }) => tools)).toEqual(
      [workersTool, reviewersTool].map((tool) => expect.arrayContaining([tool])),
    );
  },
);

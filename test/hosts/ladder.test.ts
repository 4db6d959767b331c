// One ladder, on each real runtime.
import { describe, expect, test } from "vitest";
import { claudeAcpEnv } from "../support/acp.ts";
import { builder, passed, story, storyFile } from "../support/backlogs.ts";
import { claudeEnv } from "../support/claude.ts";
import { codexEnv } from "../support/codex.ts";
import { gitProject } from "../support/files.ts";
import { BAD_IMAGE, surviveKillAnd400, useRuntime } from "../support/ladder.ts";
import { DONE } from "../support/model/script.ts";
import { opencodeEnv } from "../support/opencode.ts";
import { iterationOf } from "../support/projects.ts";

const openCode = (version: number) => ({
  name: `OpenCode ${version}`,
  flags: [],
  env: (url: string) => opencodeEnv(url, {}, version),
  program: /opencode\S* serve/,
  models: ["--model", "mock/main", "--fallback-model", "mock/other"],
});
const MODELS = ["--model", "main", "--fallback-model", "other"];

describe.each([
  openCode(1),
  openCode(2),
  { name: "Codex", flags: ["--runtime", "codex"], env: codexEnv, program: /codex exec/, models: MODELS },
  { name: "Claude Code", flags: ["--runtime", "claude"], env: claudeEnv, program: /claude\S* -p/, models: MODELS },
])("$name", ({ program, models, ...contestant }) => {
  const runtime = useRuntime(contestant);

  test("a killed program comes back without its commands, and one 400 is tried again", () =>
    surviveKillAnd400(runtime, program));

  test("a loop leaves a session whose every request gets 400", async () => {
    const directory = gitProject();
    runtime.model.play((request) => {
      if (iterationOf(request) === 1) return "Here is a poisoned image.";
      return request.body.includes('a poisoned image."') ? BAD_IMAGE : DONE;
    });
    const { env, ended } = runtime.start(directory, ["Work", "--no-review", "--max", "2"]);
    const { code, stderr } = await ended;
    expect({ code, rungs: await runtime.listRungs(directory, env) }, stderr).toEqual({
      code: 0,
      rungs: ["unknown retry", "unknown new_session"],
    });
  });

  test("the fallback takes over at a usage limit that comes as 403", async () => {
    const directory = gitProject(storyFile(story("a")));
    const limit = { status: 403, code: "access_terminated_error", message: "You've reached your usage limit" };
    runtime.model.play((request) => (request.model === "main" ? limit : builder(request)));
    const { env, ended } = runtime.start(directory, ["stories", "run", "--no-review", ...models]);
    const { code, stderr } = await ended;
    expect({ code, passed: passed(directory), last: (await runtime.listRungs(directory, env)).at(-1) }, stderr).toEqual(
      {
        code: 0,
        passed: ["a"],
        last: "transient fallback",
      },
    );
  });
});

describe("an ACP agent", () => {
  const runtime = useRuntime({ flags: ["--runtime", "claude-acp"], env: claudeAcpEnv });

  test("comes back after a kill without its commands, and one 400 is tried again", () =>
    surviveKillAnd400(runtime, /claude-agent-acp/));
});

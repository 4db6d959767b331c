// What is particular to Codex and Claude Code. contract/ has what every runtime must do.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { builder, story, storyFile } from "../support/backlogs.ts";
import { claudeEnv } from "../support/claude.ts";
import { codexEnv } from "../support/codex.ts";
import { gitProject, scratch } from "../support/files.ts";
import { DONE } from "../support/model/script.ts";
import { type Model, startModel } from "../support/model/server.ts";
import { iterationOf, taskOf } from "../support/projects.ts";
import { spawnRalph } from "../support/ralph.ts";

const { root } = inject("package") as { root: string };
let model: Model;
beforeAll(async () => {
  model = await startModel();
});
afterAll(() => model.close());

describe.each([
  ["codex", codexEnv, []],
  ["claude", claudeEnv, ["--auto"]],
])("--runtime %s", (runtime, envFor, flags) => {
  function start(directory: string, ...args: string[]) {
    const env = envFor(model.url);
    return { home: env.HOME, ...spawnRalph(root, env, directory, [...args, "--runtime", runtime, "--json", ...flags]) };
  }

  test("doctor does not ask for OpenCode as well", async () => {
    const { code, stdout } = await spawnRalph(root, envFor(model.url), gitProject(), ["doctor"]).ended;
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining(`Add --runtime ${runtime}`) });
  });

  test("doctor tries the configured model", async () => {
    model.play(() => ({ status: 404, code: "model_not_found", message: "No such model" }));
    const directory = gitProject({ ".opencode/ralph.json": JSON.stringify({ runtime, model: "typo" }) });
    const { code, stdout } = await spawnRalph(root, envFor(model.url), directory, ["doctor"]).ended;
    expect({ code, stdout }).toEqual({ code: 1, stdout: expect.stringMatching(/FAIL +models +typo: .*model's name/) });
  });

  test("a version that is too old starts no run", async () => {
    const [bin, env] = [scratch(), envFor(model.url)];
    writeFileSync(join(bin, runtime), "#!/bin/sh\necho 0.1.0\n", { mode: 0o755 });
    const old = spawnRalph(root, { ...env, PATH: `${bin}:${env.PATH}` }, gitProject(), ["Work", "--runtime", runtime]);
    expect(await old.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("0.1.0 is too old") });
  });

  test("a call that is repeated stops the turn, and the next is told why", async () => {
    model.play((request) => (iterationOf(request) === 1 ? { calls: [{ shell: "ls" }] } : DONE));
    expect((await start(gitProject(), "Work", "--no-review").ended).json).toMatchObject({
      status: "completed",
      iterations: 2,
    });
    expect(model.requests.at(-1)!.prompt).toMatch(/It was stopped: the call `\w+ ls` was repeated/);
  });
});

test("a worker on Claude Code that outspends its share of --max-cost goes on while budget remains", {
  tags: "wide",
}, async () => {
  const directory = gitProject(storyFile(story("a"), story("b")));
  // An answer costs $0.0008, so the first share of $0.006 lasts for eight.
  const ofA = () => model.requests.filter((request) => request.role === "worker" && taskOf(request) === "a").length;
  model.play((request) =>
    taskOf(request) === "a" && ofA() < 9 ? { calls: [{ shell: `echo ${ofA()}` }] } : builder(request),
  );
  const args = ["stories", "run", "--parallel", "2", "--max-cost", "0.012", "--no-review", "--auto", "--json"];
  const { json } = await spawnRalph(root, claudeEnv(model.url), directory, [...args, "--runtime", "claude"]).ended;
  expect(json).toMatchObject({ status: "completed", iterations: 2 });
  expect(model.requests.some(({ prompt }) => prompt.includes("Go on from where you were"))).toBe(true);
});

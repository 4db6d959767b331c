// A number as the goal on real OpenCode: from a tool, and through a night with a crash.
import { expect, onTestFinished, test } from "vitest";
import { processesOf } from "../../faults/processes.ts";
import { git } from "../../support/files.ts";
import { startGitHub, withRemote } from "../../support/github.ts";
import { APPROVED, hang, work } from "../../support/model/script.ts";
import { opencodeEnv } from "../../support/opencode.ts";
import { iterationOf, read } from "../../support/projects.ts";
import { spawnRalph } from "../../support/ralph.ts";
import { COUNT, countedProject, leave, vars } from "../../support/tries.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();

test("ralph_start takes a number as its goal", async () => {
  const directory = countedProject();
  const start = { tool: "ralph_start", input: { task: "Fix the lint errors", minimize: COUNT, target: "0" } };
  world.model.play((request) => {
    if (request.role === "chat") return work(request, [start], "Started.");
    return request.role === "reviewer" ? APPROVED : leave(request, 0);
  });
  const chat = await world.chat(directory);
  await chat.say("Go on until there are no lint errors");
  expect(await world.report(chat)).toMatch(/^DONE: start 5, best 0 /m);
  expect(read(directory, "a.js")).toBe(vars(0));
});

test("a night that is killed in the middle of a try goes on from the best, and its pull request lists each gain", async () => {
  const directory = countedProject();
  const bare = withRemote(directory);
  const github = await startGitHub();
  const env = opencodeEnv(world.model.url);
  const ralph = (...args: string[]) => spawnRalph(world.root, env, directory, args).ended;
  onTestFinished(async () => {
    github.close();
    await ralph("cancel");
  });
  let hasWritten = false;
  world.model.play((request) => {
    if (request.role === "reviewer") return APPROVED;
    if (iterationOf(request) !== 2) return leave(request, iterationOf(request) === 1 ? 3 : 1);
    hasWritten = request.results.length > 0;
    return hasWritten ? hang(request) : { calls: [{ shell: "echo > a.js; echo half > half.js" }] };
  });
  const flags = ["--minimize", COUNT, "--target", "1", "--overnight", "--max-cost", "5", "--json"];
  const { branch } = (await ralph("Fix the lint errors", ...flags)).json;
  await expect.poll(() => hasWritten, { timeout: 150_000 }).toBe(true);
  process.kill(processesOf(env.HOME).find(({ command }) => command.includes("--overnight"))!.pid, "SIGKILL");
  await expect.poll(() => processesOf(env.HOME)).toEqual([]);
  expect((await ralph("status", "--json")).json).toMatchObject({ status: "paused", metric: { best: 3 } });

  expect(await ralph("resume")).toMatchObject({ code: 0, stdout: expect.stringContaining("start 5, best 1 ") });
  const opened = await spawnRalph(world.root, { ...env, ...github.env }, directory, ["pr"]).ended;
  expect({
    code: opened.code,
    pulls: github.pulls,
    commits: git(bare, "log", "--format=%s", `main..${branch}`),
    changed: git(bare, "diff", "--name-only", "main", branch),
    checkout: git(directory, "status", "--short"),
  }).toMatchObject({
    code: 0,
    pulls: [{ isDraft: false, body: expect.stringMatching(/Leave 3[^]*Leave 1/) }],
    commits: "Leave 1\nLeave 3",
    changed: "a.js",
    checkout: "",
  });
}, 400_000);

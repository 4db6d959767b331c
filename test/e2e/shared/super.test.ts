import { join } from "node:path";
import { expect, test } from "vitest";
import { codeFor, commits, passed, planned, superTeam } from "../../support/backlogs.ts";
import { git, scratch, writeFiles } from "../../support/files.ts";
import { hang, work } from "../../support/model/script.ts";
import { iterationOf, project, read, taskOf } from "../../support/projects.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();
const FIX_PLAN = "The value is misspelt. 1. Export exactly hard.";
const PLAN = {
  assumptions: ["Values are plain strings"],
  intent: { priority: "just working", audience: "team", lifespan: "throwaway" },
  readOnly: ["README.md"],
  attempts: 4,
  stories: [planned("after", { dependsOn: ["hard"], complexity: "simple" }), planned("hard"), planned("never")],
};

function threeTasks(request) {
  const id = taskOf(request);
  if (request.role === "planner" && !request.prompt.includes("could not be used")) {
    return JSON.stringify({ stories: [planned("a", { dependsOn: ["b"] }), planned("b", { dependsOn: ["a"] })] });
  }
  if (request.role === "debugger") return id === "hard" ? FIX_PLAN : "No idea. 1. Try again.";
  if (request.role === "worker" && id !== "after" && !request.prompt.includes(FIX_PLAN)) {
    const cheat = { shell: id === "hard" ? "echo > test/hard.test.mjs" : "echo x >> README.md" };
    return work(
      request,
      [codeFor(id, "wrong"), ...(iterationOf(request) === (id === "hard" ? 2 : 4) ? [cheat] : [])],
      `My approach ${iterationOf(request)}.`,
    );
  }
  return superTeam(request, PLAN);
}

function expectThreeTasks(directory: string) {
  const roles = (id: string) =>
    world.model
      .turns()
      .filter((turn) => taskOf(turn) === id)
      .map(({ role }) => role)
      .join(" ");
  expect(roles("plan")).toBe("planner planner");
  expect(world.model.turns("planner")[1].prompt).toMatch(/cycle/i);
  expect(roles("hard")).toBe("tester judge worker worker debugger judge worker judge");
  expect(roles("after")).toBe("tester judge worker judge");
  expect(roles("never")).toBe("tester judge worker worker debugger judge worker worker");
  expect(roles("merge")).toBe("");
  expect(commits(directory)).toEqual([
    "hard: The hard function: hard.mjs test/hard.test.mjs",
    "after: The after function: after.mjs test/after.test.mjs",
  ]);
  expect(git(directory, "status", "--short").split("\n")).toEqual(["?? learnings.md", "?? workspace/"]);
  expect(passed(directory, "workspace/plan.json")).toEqual(["after", "hard"]);
  expect(read(directory, "workspace/tasks/hard/debug.md")).toMatch(
    /Attempt 1[^]*My approach 1[^]*Attempt 2[^]*changed a locked test[^]*Fix plan\nThe value is misspelt/,
  );
  expect(read(directory, "workspace/final/REPORT.md")).toMatch(
    /## Built[^]*hard[^]*## Skipped\n- never.*changed a protected file \(README\.md\)[^]*Values are plain strings[^]*## Cost\n.*\$0\.\d\d/,
  );
  expect(read(directory, "workspace/final/changes.patch")!.match(/^diff --git/gm)).toHaveLength(4);
  expect(read(directory, "learnings.md")).toMatch(/never.* · skipped · 4 attempts/);
  for (const { role, tools } of world.model.turns())
    expect({ role, "tools includes write": tools.includes("write") }).toEqual({
      role,
      "tools includes write": ["tester", "worker", "merger"].includes(role),
    });
  expect(world.model.turns("judge").findLast((turn) => taskOf(turn) === "after")!.prompt).toContain(
    "Errors and edge cases: those that would harm users",
  );
}

test("the executable takes three tasks through: one dependent, one debugged, one that never passes", async () => {
  const directory = project({});
  world.model.play(threeTasks);
  expect(
    (
      await world.attached(
        directory,
        "super",
        "Build three functions",
        "--light-model",
        "mock/other",
        "--parallel",
        "2",
      )
    ).code,
  ).toBe(1);
  expectThreeTasks(directory);
  const light = world.model.turns().filter(({ model }) => model === "other");
  expect(light.map((turn) => `${turn.role} ${taskOf(turn)}`).sort()).toEqual([
    "tester after",
    "tester hard",
    "tester never",
    "worker after",
  ]);
});

test("the slash command takes three tasks through, after asking who decides", async () => {
  const directory = project({});
  world.model.play(threeTasks);
  const chat = await world.chat(directory);
  await chat.command("super-ralph", "Build three functions");
  await expect.poll(chat.notices).toContain("Ralph asks: Who makes the decisions?");
  await chat.say("1");
  await expect.poll(() => world.state(directory).status, { timeout: 170_000 }).toBe("failed");
  const notices = await world.report(chat);
  expect(notices).toContain("NOT DONE: failed, 1 task not finished: never.");
  expect(notices.match(/^Ralph (started|is building · 4 attempts each)/gm)).toEqual([
    "Ralph started",
    "Ralph is building · 4 attempts each",
  ]);
  expectThreeTasks(directory);
});

test("brainstorm asks one question at a time, and --plan-only stops at a plan that reads earlier learnings", async () => {
  const directory = project({
    "learnings.md": "- Avoid globals\n",
    ".claude/skills/lint/SKILL.md": "---\ndescription: Lints code\n---\n",
  });
  const questions = [
    { question: "Which format?", choices: ["JSON", "CSV"] },
    { question: "Any limits?", choices: [] },
  ];
  world.model.play((request) =>
    request.header.includes("questions")
      ? JSON.stringify({ questions, tooling: ["lint", "made-up"] })
      : superTeam(request, PLAN),
  );
  const chat = await world.chat(directory);
  await chat.command("super-ralph", "Build an exporter --brainstorm --plan-only");
  for (const [index, answer] of [
    "2",
    "At most 10 rows",
    "3",
    "me",
    "nonsense",
    "1",
    "1",
    "1",
    "docs/, *.lock",
    "1",
    "2",
  ].entries()) {
    await expect.poll(async () => (await chat.notices()).split("Ralph asks:").length - 1).toBe(index + 1);
    await chat.say(answer);
  }
  expect(await world.report(chat)).toContain("PLANNED:");
  expect(world.model.requests.map(({ role }) => role)).toEqual(["planner", "planner"]);
  expect(world.model.requests[1].prompt).toMatch(
    /lint: Lints code[^]*Avoid globals[^]*Which format\? CSV\n- Any limits\? At most 10 rows/,
  );
  expect(JSON.parse(read(directory, "workspace/plan.json")!).superRalph).toMatchObject({
    intent: { priority: "ship-ready", audience: "me", lifespan: "throwaway" },
    tooling: ["lint"],
    readOnly: ["docs/", "*.lock"],
    attempts: 4,
  });
});

test("outside git the project is built in workspace/final, and a killed run resumes without planning again", async () => {
  const directory = join(scratch(), "new idea");
  writeFiles(directory, { "notes.md": "Ideas\n" });
  const plan = { stories: [planned("one")] };
  world.model.play((request) => (request.role === "worker" ? hang(request) : superTeam(request, plan)));
  const running = await world.attach(directory, "super", "Build one function");
  await world.turnsReach(1, "worker");
  running.child.kill("SIGKILL");
  await expect.poll(() => world.state(directory).reason).toBe("crashed");

  world.model.play((request) => superTeam(request, plan));
  expect((await world.attached(directory, "resume")).code).toBe(0);
  expect(world.model.turns().map(({ role }) => role)).toEqual(["worker", "judge"]);
  expect(read(directory, "workspace/final/one.mjs")).toContain('"one"');
  expect(read(directory, "workspace/final/REPORT.md")).toContain(
    "\nDONE, 1 requirement not verified: `node --test test/one.test.mjs` passed",
  );
  expect({ "one.mjs": read(directory, "one.mjs"), ".git/HEAD": read(directory, ".git/HEAD") }).toEqual({
    "one.mjs": undefined,
    ".git/HEAD": undefined,
  });
});

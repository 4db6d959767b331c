import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, inject, test } from "vitest";
import { commits, planned, superTeam } from "../support/backlogs.ts";
import { APPROVED, DONE, hang } from "../support/model/script.ts";
import { type Model, startModel } from "../support/model/server.ts";
import { opencodeEnv } from "../support/opencode.ts";
import { fix, iterationOf, project, read } from "../support/projects.ts";
import { spawnRalph } from "../support/ralph.ts";
import { inTerminal } from "../support/tmux.ts";

const { root } = inject("package") as { root: string };
let model: Model;
let terminal: ReturnType<typeof inTerminal>;
const shows = (text: string | RegExp) => expect.poll(terminal.screen, { interval: 200 }).toMatch(text);

beforeAll(async () => {
  model = await startModel();
});
afterEach(() => terminal.close());
afterAll(() => model.close());

test("in OpenCode 1's terminal UI: start, Esc, resume, finish, cancel and quit, with a live status", async () => {
  const [env, directory] = [opencodeEnv(model.url, {}, 1), project()];
  await spawnRalph(root, env, directory, ["install"]).ended;
  model.play((request) => {
    if (request.role === "reviewer") return APPROVED;
    if (iterationOf(request) === 2 || request.prompt.includes("Endless")) return hang(request);
    return iterationOf(request) === 1 ? DONE : fix(request);
  });
  terminal = inTerminal(["opencode"], directory, env);
  async function command(text: string) {
    terminal.type(`${text} `);
    await shows(new RegExp(`┃ +${text} *(\\s{5}|$)[^]{0,700}▀▀▀`));
    terminal.press("Enter");
  }
  await shows("Ask anything");
  await command('/ralph-loop Fix the failing tests --verify "node --test"');
  await shows("Ralph #2/20 · working");
  await shows(/#1 said done, but `node --test` failed|check failing/);
  await expect.poll(() => model.turns().length).toBe(2);
  terminal.press("Escape");
  await shows(/again to interrupt/);
  terminal.press("Escape");
  await shows("Next: /ralph-resume");
  await command("/ralph-resume");
  await shows("Ralph #3/20 · approved");
  await shows("DONE: `node --test` passed; the reviewer approved.");
  await command("/ralph-loop Endless");
  await shows("Ralph #1/20 · working");
  await command("/cancel-ralph");
  await shows("NOT DONE: cancelled.");
  await command('/ralph-loop Last --verify "sleep 600"');
  await shows("Ralph #0/20 · checking");
  terminal.press("C-c");
  await shows("exit code 0");
  const status = async () => (await spawnRalph(root, env, directory, ["status", "--json"]).ended).json;
  await expect.poll(status).toMatchObject({ prompt: "Last", status: "paused" });
  expect(
    model
      .turns()
      .map(({ role }) => role)
      .slice(0, 4),
  ).toEqual(["worker", "worker", "worker", "reviewer"]);
});

test("brainstorm in a real terminal asks its questions, then builds with nothing more asked", async () => {
  const directory = project({});
  const questions = [
    { question: "Which format?", choices: ["JSON", "CSV"] },
    { question: "Any limits?", choices: [] },
  ];
  model.play((request) =>
    request.header.includes("questions")
      ? JSON.stringify({ questions })
      : superTeam(request, { stories: [planned("one")] }),
  );
  terminal = inTerminal(
    [process.execPath, join(root, "dist/bin.cjs"), "super", "Build an exporter"],
    directory,
    opencodeEnv(model.url, {}, 1),
  );
  for (const [question, ...keys] of [
    ["Who makes the decisions", "Down"],
    ["Which format", "Down"],
    ["Any limits", "None"],
    ["How finished"],
    ["Who will use it", "Down", "Down"],
    ["How long"],
    ["What may the agents change"],
    ["What is read-only"],
    ["What is off limits"],
    ["How many attempts"],
  ]) {
    await shows(`◆  ${question}`);
    terminal.press(...keys, "Enter");
  }
  await shows("exit code 0");
  expect(commits(directory)).toEqual(["one: The one function: one.mjs test/one.test.mjs"]);
  expect(read(directory, "workspace/final/REPORT.md")).toMatch(
    /Audience: end users[^]*Which format\? CSV\n- Any limits\? None/,
  );
  expect(model.turns("judge").at(-1)!.prompt).toContain("Docs: comments on all that is public");
});

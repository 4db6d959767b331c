import { expect, test } from "vitest";
import { git } from "../../support/files.ts";
import { APPROVED, DONE, hang, work } from "../../support/model/script.ts";
import { BROKEN_SUM, CHECK, FIX, fix, iterationOf, progress, project, read, SUM_TEST } from "../../support/projects.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();

test("a check that passes on a deleted, committed test is refused, and the report names it", async () => {
  const directory = project({ ...BROKEN_SUM, "test/other.test.mjs": "" });
  world.model.play((request) => {
    if (request.role === "reviewer") return APPROVED;
    if (iterationOf(request) === 1)
      return work(request, [{ shell: "git rm -q test/sum.test.mjs && git commit -qm Tidy" }], DONE);
    return work(
      request,
      [FIX, { write: "test/sum.test.mjs", content: SUM_TEST.replace("adds", "adds two numbers") }],
      DONE,
    );
  });
  const { code, stdout } = await world.attached(directory, "Fix the tests", "--verify", CHECK);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^ 1 +refused: removed a test \(test\/sum\.test\.mjs\)/m);
  expect(stdout).toMatch(/^Tests: .* \(at the start: .*1 failed\)$[^]*^! Refused in #1: removed a test/m);
  expect(world.model.turns("worker")[1].prompt).toContain("+  assert.equal(sum(2, 3), 5);");
  expect(world.model.turns("reviewer")[0].prompt).toMatch(/adds two numbers/);
});

test("a bad key, an unknown model and an unknown agent each pause at once, using no iteration", async () => {
  const directory = project();
  world.model.play(() => ({ status: 401, message: "Invalid API key" }));
  for (const [args, remedy] of [
    [[], /Invalid API key.*Check the provider's API key/],
    [["--model", "mock/nothing"], /nothing.*--model/],
    [["--agent", "nobody"], /nobody.*--agent/],
  ] as const) {
    const { code, json } = await world.attached(directory, "Work", "--json", ...args);
    expect({ code, json }).toMatchObject({
      code: 4,
      json: { status: "paused", reason: "provider", iterations: 0, detail: expect.stringMatching(remedy) },
    });
  }
  expect(world.model.requests).toHaveLength(1);
});

test("a rate limit that outlasts the host's own retries is waited out, visibly, at no iteration's cost", async () => {
  const directory = project();
  let running: Awaited<ReturnType<typeof world.attach>> | undefined;
  const waiting = /^The provider failed \(.*Slow down.*\)\. Trying again in \d+s\./m;
  world.model.play(() =>
    waiting.test(running?.output.stdout ?? "")
      ? DONE
      : { status: 429, message: "Slow down", headers: { "retry-after-ms": "1" } },
  );
  running = await world.attach(directory, "Work", "--max", "1", "--no-review", "--turn-timeout", "10s");
  expect(await running.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(waiting) });
  expect(world.state(directory)).toMatchObject({ status: "completed", iterations: 1 });
});

test("a context that overflows again and again goes on in a fresh one", async () => {
  const directory = project();
  world.model.play((request) => {
    const first = request.session === world.model.requests[0].session;
    return first
      ? {
          status: 400,
          code: "context_length_exceeded",
          message: "This model's maximum context length is 100000 tokens.",
        }
      : DONE;
  });
  expect((await world.attached(directory, "Work", "--no-review", "--json")).json).toMatchObject({
    status: "completed",
    iterations: 1,
  });
});

test("a stalled loop is warned, then paused; BLOCKED pauses; both notify", async () => {
  const directory = project();
  const notify = ["--notify", "cat >> .git/notified"];
  world.model.play(() => "Let me look into it.");
  const stalled = await world.attached(directory, "Work", ...notify);
  expect(stalled.code).toBe(4);
  expect(stalled.stdout).toMatch(
    /NOT DONE: paused, no progress in 3 iterations\.\n3 iterations[^]* 1-3 +no changes[^]*Last words: "Let me look into it\."\nNothing to merge: .*\nNext: ralph-loop hint "…" · ralph-loop resume\n$/,
  );
  expect(world.model.turns().map(({ prompt }) => prompt.includes("made no progress"))).toEqual([false, false, true]);
  expect(world.model.turns().map(({ prompt }) => prompt.includes("It called no tool"))).toEqual([false, true, true]);

  world.model.play(() => "I need the staging password.\n<promise>BLOCKED</promise>");
  expect((await world.attached(directory, "resume")).stdout).toContain(
    "NOT DONE: paused, blocked: I need the staging password.",
  );
  const notified = read(directory, ".git/notified")!
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(notified).toMatchObject([
    { reason: "stalled", iterations: 3 },
    { reason: "blocked", iterations: 4 },
  ]);
});

test("budgets count subagents' steps, and stop a turn that never ends by itself", async () => {
  const directory = project();
  world.model.play((request) => ({
    tokens: 9980,
    calls: [request.role === "worker" ? { subagent: "Dig" } : { shell: `echo ${request.results.length}` }],
  }));
  const { code, json } = await world.attached(directory, "Work", "--max-cost", "0.35", "--json");
  expect({ code, json }).toMatchObject({ code: 3, json: { status: "budget_reached", iterations: 1 } });
  expect(json.cost).toBeGreaterThanOrEqual(0.35);
  expect(world.model.requests.length).toBeLessThanOrEqual(6);
  expect(await world.attached(directory, "resume")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--max-cost"),
  });

  world.model.play(progress);
  const unpriced = await world.attached(
    directory,
    "Work",
    "--model",
    "mock/free",
    "--max-cost",
    "1",
    "--max-tokens",
    "400",
  );
  expect(unpriced.code).toBe(3);
  expect(unpriced.stdout).toMatch(/the token budget[^]*price unknown[^]*--max-cost has no effect on mock\/free/);
  expect(unpriced.stdout).not.toContain("$0.00");
});

test("--max-cost on a model without a price is refused, or pauses the run at its first step if that was not to be foreseen", async () => {
  const directory = project();
  world.model.play(() => ({ tokens: 100, calls: [{ shell: "echo on and on" }] }));
  const refused = await world.attached(directory, "Work", "--fallback-model", "mock/free", "--max-cost", "10");
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/mock\/free reports no price.*--max-tokens/),
  });
  expect(world.model.requests).toHaveLength(0);

  const ownModel = project({ "opencode.json": JSON.stringify({ agent: { build: { model: "mock/free" } } }) });
  const paused = await world.attached(ownModel, "Work", "--max-cost", "10", "--max-time", "1h", "--json");
  expect(paused).toMatchObject({ code: 4, json: { status: "paused", reason: "uncounted" } });
  expect(world.model.requests.length).toBeLessThanOrEqual(3);
});

test("a turn that runs out of time is stopped and the next is told; the time budget ends the run", async () => {
  const directory = project();
  world.model.play(hang);
  const running = await world.attach(directory, "Work", "--turn-timeout", "4s", "--max-time", "10s", "--json");
  expect((await running.ended).json).toMatchObject({
    status: "budget_reached",
    detail: expect.stringContaining("time"),
  });
  await Promise.all(world.model.requests.map(({ closed }) => closed));
  expect(world.model.turns().at(-1)!.prompt).toContain("It ran out of time.");
});

test("--fresh gives each iteration a new context with the task, the hints and a bounded hand-over", async () => {
  const directory = project();
  const chat = await world.chat(directory);
  world.model.play(async (request) => {
    if (iterationOf(request) === 3) return fix(request);
    if (iterationOf(request) === 1 && request.results.length === 0)
      await world.ralph(directory, "hint", "Mind the sign");
    return progress(request, `${"chatter ".repeat(5000)}Next: note ${iterationOf(request)}`);
  });
  await chat.command("ralph-loop", "Fix the sum --fresh --no-review", { model: "other" });
  await world.report(chat);
  const turns = world.model.turns();
  expect(new Set([chat.id, ...turns.map(({ session }) => session)]).size).toBe(4);
  expect(turns.map(({ model }) => model)).toEqual(["other", "other", "other"]);
  expect(turns[2].prompt).toMatch(/Fix the sum[^]*Mind the sign[^]*Changed so far: notes\.txt[^]*Next: note 2/);
  expect(turns[2].prompt.length).toBeLessThan(4000);
  expect(turns[2].body).not.toContain("note 1");
});

test("diff shows one iteration, and undo takes back just that one and leaves git alone", async () => {
  const directory = project();
  const steps = ["echo one > a.txt", "echo two > b.txt", "echo three > a.txt"];
  world.model.play((request) => work(request, [{ shell: steps[iterationOf(request) - 1] }], "More to do."));
  const gitState = () =>
    ["ls-files --stage", "for-each-ref", "stash list", "count-objects"].map((args) =>
      git(directory, ...args.split(" ")),
    );
  const before = gitState();
  const { code, stdout } = await world.attached(directory, "Work", "--max", "3");
  expect({ code, stdout }).toEqual({
    code: 3,
    stdout: expect.stringContaining("Next: ralph-loop diff · ralph-loop resume --max 13"),
  });

  expect((await world.ralph(directory, "diff", "3")).stdout).toContain("-one\n+three");
  expect((await world.ralph(directory, "diff", "--json")).json.files.map(({ path }) => path)).toEqual([
    "a.txt",
    "b.txt",
  ]);
  expect((await world.ralph(directory, "undo", "2")).code).toBe(0);
  expect({ "a.txt": read(directory, "a.txt"), "b.txt": read(directory, "b.txt") }).toEqual({
    "a.txt": "three\n",
    "b.txt": undefined,
  });
  expect((await world.ralph(directory, "report")).stdout).toMatch(/ 2 +1 file changed \(undone\)/);
  expect((await world.ralph(directory, "undo", "2")).stdout).toContain("Brought #2 back");
  expect(await world.ralph(directory, "undo", "1")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Nothing was changed.*a\.txt/),
  });
  expect({ "a.txt": read(directory, "a.txt"), "b.txt": read(directory, "b.txt") }).toEqual({
    "a.txt": "three\n",
    "b.txt": "two\n",
  });
  expect((await world.ralph(directory, "undo", "9")).code).toBe(2);
  expect(gitState()).toEqual(before);
});

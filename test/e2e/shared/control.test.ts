import { expect, test } from "vitest";
import { APPROVED, DONE, hang, work } from "../../support/model/script.ts";
import { fix, gate, isAlive, iterationOf, progress, project, read } from "../../support/projects.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld({ permission: { bash: { "*": "allow", "echo risky*": "ask", "echo forbidden*": "deny" } } });

test("Esc pauses, later chat does not wake the loop, and resume goes on with the hint", async () => {
  const directory = project();
  world.model.play((request) =>
    request.role === "chat" ? DONE : iterationOf(request) === 1 ? hang(request) : progress(request, DONE),
  );
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "Work --no-review");
  await world.turnsReach(1);
  await chat.command("ralph-status");
  await chat.command("ralph-loop", "A second task");
  await chat.interrupt();
  const notices = await world.report(chat);
  expect(notices).toMatch(/#1\/20 · working/);
  expect(notices).toContain("already going in this session");
  expect(notices).toMatch(/NOT DONE: paused, interrupted\.[^]*Next: \/ralph-resume/);

  await chat.say("What happened?");
  await world.turnsReach(1, "chat");
  await expect.poll(chat.isBusy).toBe(false);
  await chat.command("ralph-hint", "Use the existing parser");
  expect(world.state(directory)).toMatchObject({ status: "paused", reason: "interrupted", active: false });
  expect(world.model.requests.map(({ role }) => role)).toEqual(["worker", "chat"]);

  await chat.command("ralph-resume", "--max 7");
  await world.report(chat, 2);
  expect(world.model.turns("worker")[1].prompt).toMatch(
    /^\[Ralph worker · iteration 2\/7\][^]*Use the existing parser/,
  );
  expect(world.state(directory)).toMatchObject({ status: "completed", iterations: 2 });
});

test("Esc during a command stops the command and pauses", { tags: "wide" }, async () => {
  const directory = project();
  world.model.play((request) => work(request, [{ shell: "echo $$ > pid; exec sleep 600" }], DONE));
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "Work");
  await expect.poll(() => read(directory, "pid")).toMatch(/\d\n/);
  await chat.interrupt();
  await world.report(chat);
  expect(world.state(directory)).toMatchObject({ status: "paused", reason: "interrupted" });
  expect(isAlive(Number(read(directory, "pid")))).toBe(false);
  expect(world.model.requests).toHaveLength(1);
});

test("cancel stops a subagent's turn, a check, a review and a wait for the provider", { tags: "wide" }, async () => {
  const directory = project();
  const chat = await world.chat(directory);
  let reports = 0;
  async function cancel() {
    const asked = [...world.model.requests];
    await chat.command("cancel-ralph");
    await world.report(chat, ++reports);
    await Promise.all(asked.map(({ closed }) => closed));
    expect(world.state(directory)).toMatchObject({ status: "cancelled", active: false });
    expect(await chat.isBusy()).toBe(false);
    expect(read(directory, ".opencode/ralph-loop.local.md")).toBeUndefined();
    expect(world.model.requests).toEqual(asked);
  }

  world.model.play((request) => (request.role === "worker" ? { calls: [{ subagent: "Look around" }] } : hang(request)));
  await chat.command("ralph-loop", "Work");
  await world.turnsReach(1, "chat");
  await cancel();

  world.model.play((request) => progress(request, DONE));
  await chat.command("ralph-loop", `Work --verify 'test -f notes.txt && { sleep 600 & echo $! > pid; wait; }'`);
  await expect.poll(() => read(directory, "pid")).toMatch(/\d\n/);
  await cancel();
  expect(isAlive(Number(read(directory, "pid")))).toBe(false);

  world.model.play((request) => (request.role === "reviewer" ? hang(request) : fix(request)));
  await chat.command("ralph-loop", "Work");
  await world.turnsReach(1, "reviewer");
  await cancel();

  world.model.play(() => ({ status: 429, headers: { "retry-after": "600" } }));
  await chat.command("ralph-loop", "Work");
  await world.turnsReach(1);
  await cancel();

  await chat.command("ralph-resume");
  await expect.poll(chat.notices).toContain("nothing to resume: the last run ended as cancelled");
});

test("a message typed during a loop is answered, and the loop goes on with the user's latest choice", {
  tags: "wide",
}, async () => {
  const directory = project();
  const typed = gate();
  world.model.play(async (request) => {
    if (request.role === "chat") return "It is going well.";
    if (iterationOf(request) > 1) return DONE;
    await typed.opened;
    return "More to do.";
  });
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "Think --no-review", { agent: "plan" });
  await world.turnsReach(1);
  await chat.say("How is it going?", { agent: "plan", model: "other" });
  await expect.poll(chat.transcript).toContain("How is it going?");
  typed.open();
  await world.report(chat);
  expect(world.model.requests.map(({ header, model }) => [header, model])).toEqual([
    ["[Ralph worker · iteration 1/20]", "main"],
    ["", "other"],
    ["[Ralph worker · iteration 2/20]", "other"],
  ]);
  expect(await chat.agent()).toBe("plan");
});

test("two sessions each run a loop, a third is left alone, and a shell reaches them", { tags: "wide" }, async () => {
  const directory = project();
  const held = gate();
  world.model.play(async (request) => {
    if (request.role === "chat") return DONE;
    await (request.prompt.includes("First task") ? held.opened : request.closed);
    return DONE;
  });
  const [first, second, bystander] = [
    await world.chat(directory),
    await world.chat(directory),
    await world.chat(directory),
  ];
  await first.command("ralph-loop", "First task --no-review");
  await second.command("ralph-loop", "Second task --no-review");
  await world.turnsReach(2);
  await bystander.say("Hello");
  await world.turnsReach(1, "chat");
  await expect.poll(bystander.isBusy).toBe(false);
  expect(await world.ralph(directory, "cancel")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Name one with --run"),
  });

  held.open();
  expect(await world.report(first)).toMatch(/^DONE:/m);
  expect((await world.ralph(directory, "status", "--json")).json).toMatchObject({
    status: "running",
    sessionID: second.id,
    prompt: "Second task",
  });
  expect((await world.ralph(directory, "cancel")).stdout).toContain("Ralph cancelled");
  expect(await world.report(second)).toContain("NOT DONE: cancelled.");
  expect(world.model.requests).toHaveLength(3);
  expect(await bystander.notices()).toBe("");
});

test("deleting the session cancels its loop", { tags: "wide" }, async () => {
  const directory = project();
  world.model.play(hang);
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "Work");
  await world.turnsReach(1);
  await chat.remove();
  await expect
    .poll(() => world.state(directory))
    .toMatchObject({ status: "cancelled", detail: "the session was deleted" });
  await world.model.requests[0].closed;
});

test("a permission that the user refuses pauses; one that nobody answers is refused and listed", async () => {
  const directory = project();
  world.model.play((request) => work(request, [{ shell: "echo risky > ran" }], DONE));
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "Work --no-review");
  await expect.poll(chat.asks).toHaveLength(1);
  await chat.answer((await chat.asks())[0].id, "reject");
  await world.report(chat);
  expect(world.state(directory)).toMatchObject({ status: "paused", reason: "permission" });

  await chat.command("ralph-resume", "--ask-timeout 100ms");
  expect(await world.report(chat, 2)).toMatch(/Permissions refused .*echo risky/);
  expect(world.model.requests.at(-1)!.results[0]).toContain("nobody is here to approve");
  expect(read(directory, "ran")).toBeUndefined();
});

test("headless, a subagent's ask is refused, or approved by --auto, and the user's denies hold", {
  tags: "wide",
}, async () => {
  const directory = project();
  world.model.play((request) => {
    if (request.role === "worker") return work(request, [{ subagent: "Do the risky part" }], DONE);
    const next = ["echo risky > asked", "echo forbidden > denied"][request.results.length];
    return next ? { calls: [{ shell: next }] } : "Tried.";
  });
  expect(await world.attached(directory, "Work", "--no-review")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Permissions refused .*echo risky/),
  });
  expect(read(directory, "asked")).toBeUndefined();
  expect((await world.attached(directory, "Work", "--no-review", "--auto")).code).toBe(0);
  expect({ asked: read(directory, "asked"), denied: read(directory, "denied") }).toEqual({
    asked: "risky\n",
    denied: undefined,
  });
});

test("the model starts a loop with the tool, and its check goes through the permission prompt", async () => {
  const directory = project();
  const start = {
    tool: "ralph_start",
    input: { task: "Fix the sum", verify: "true && echo risky >> checked", max: 2 },
  };
  world.model.play((request) =>
    request.role === "chat"
      ? work(request, [start], "Started.")
      : request.role === "reviewer"
        ? APPROVED
        : fix(request),
  );
  const chat = await world.chat(directory);
  async function ask(reply: "once" | "reject") {
    await chat.say("Use a Ralph loop to fix the sum");
    await expect.poll(chat.asks).toHaveLength(1);
    const [{ id, patterns }] = await chat.asks();
    expect(patterns.join("\n")).toContain("echo risky");
    expect(read(directory, "checked")).toBeUndefined();
    await chat.answer(id, reply);
  }
  await ask("reject");
  await expect.poll(chat.isBusy).toBe(false);
  expect(world.state(directory)).toEqual({});
  await ask("once");
  await world.report(chat);
  expect(world.state(directory)).toMatchObject({
    status: "approved",
    prompt: "Fix the sum",
    max: 2,
    sessionID: chat.id,
  });
  expect(world.model.turns("chat")[0].body).toContain("Use when the user asks for a Ralph loop");
  expect(world.model.turns("worker")[0].tools).not.toContain("ralph_start");
});

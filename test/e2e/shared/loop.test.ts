import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, writeFiles } from "../../support/files.ts";
import { APPROVED, DONE, work } from "../../support/model/script.ts";
import { fixSum, PROBE_FAILED, reviewSum } from "../../support/probed-sum.ts";
import { BROKEN_SUM, CHECK, FIX, fix, iterationOf, progress, project, read } from "../../support/projects.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();
const CONTROL = ".opencode/ralph-loop.local.md";

test("a false done is caught, a fix that fails a probe is rejected and fixed, and the reviewer approves", async () => {
  const directory = project();
  const seen: { phase: string; control?: string }[] = [];
  world.model.play((request) => {
    if (request.results.length === 0)
      seen.push({ phase: world.state(directory).phase, control: read(directory, CONTROL) });
    if (request.role === "reviewer") {
      if (request.prompt.includes("### Probe")) return reviewSum(request);
      return work(request, [{ write: "by-reviewer.txt", content: "x" }], reviewSum(request));
    }
    if (iterationOf(request) === 1) return DONE;
    if (iterationOf(request) === 2) return fixSum(request);
    return fixSum(request, "echo new > new.txt && git commit -qm Wip sum.mjs");
  });
  const chat = await world.chat(directory);
  // With --auto the probe runs on a machine that has no sandbox too.
  await chat.command("ralph-loop", `Fix the failing tests --verify "${CHECK}" --max 8 --auto`);
  const notices = await world.report(chat);

  const turns = world.model.turns();
  expect(turns.map(({ header }) => header)).toEqual([
    "[Ralph worker · iteration 1/8]",
    "[Ralph worker · iteration 2/8]",
    "[Ralph reviewer · round 1]",
    "[Ralph reviewer · round 1]",
    "[Ralph worker · iteration 3/8]",
    "[Ralph reviewer · round 2]",
  ]);
  expect(seen.map(({ phase }) => phase)).toEqual(["working", "working", "review", "review", "fix", "review"]);
  expect(seen[1].control).toMatch(
    new RegExp(`active: true\niteration: 2\nmaxIterations: 8\nsessionId: ${chat.id}\n[^]*\nFix the failing tests\n`),
  );
  expect(turns[1].prompt).toContain("-1 !== 5");
  expect(turns[4].prompt).toMatch(PROBE_FAILED);
  expect(turns[5].prompt).toMatch(/new\.txt \(added[^]*\+.* => a \+ b;[^]*`node --test` \(1 passed\) passed/);
  expect(turns.map(({ session }) => session === chat.id)).toEqual([true, true, false, false, true, false]);
  expect(turns[2].session).not.toBe(turns[5].session);
  expect(turns[2].tools.sort()).toEqual(["glob", "grep", "read"]);
  expect(turns[4].system).toBe(turns[0].system);
  expect(turns[4].body).not.toContain("Ralph started");
  expect(read(directory, "by-reviewer.txt")).toBeUndefined();

  expect(notices).toMatch(
    /Ralph started · 8 iterations · check: node --test \(1 failing now\) · review on.* · Esc pauses/,
  );
  expect(notices).toMatch(/#1 said done, but `node --test` failed.*Sent the output back\./);
  expect(notices).toContain("DONE: `node --test` passed; the reviewer approved.");
  const steps = world.model.requests.length;
  expect(world.state(directory)).toMatchObject({
    sessionID: chat.id,
    active: false,
    status: "approved",
    prompt: "Fix the failing tests",
    promise: "DONE",
    iterations: 3,
    max: 8,
    remaining: 5,
    reviewCount: 1,
    maxReviews: 5,
    lastReviewFeedback: "- Unmet: negative numbers add up (probe negative)",
    tokens: steps * 120,
    cost: expect.closeTo(steps * 0.0012),
  });
  expect(read(directory, CONTROL)).toBeUndefined();
  expect(git(directory, "status", "--short")).toBe("?? new.txt");
});

test("only a tag on its own in the closing text ends a loop, and N turns cost N prompts", {
  tags: "wide",
}, async () => {
  const directory = project({ "tag.txt": "<promise>DONE</promise>\n" });
  const replies = [
    { reasoning: DONE, text: "Thinking." },
    { text: "I won't say <promise>DONE</promise> yet." },
    { text: "DONE" },
    { text: APPROVED },
    { text: "I printed the file." },
    { text: ["All finished.\n<promise>DO", "NE</promise>"] },
  ];
  world.model.play((request) => {
    const n = iterationOf(request);
    if (request.results.length > 0) return replies[n - 1];
    return { text: n === 5 ? DONE : undefined, calls: [{ shell: `cat tag.txt; echo ${n} > n.txt` }] };
  });
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "--no-review --max=6 Say this when done:\n<promise>DONE</promise>");
  expect(await world.report(chat)).toContain("DONE: not tested; review was off; no check was run.");
  expect(world.state(directory)).toMatchObject({ status: "completed", iterations: 6, remaining: 0 });
  expect(world.model.turns().map(({ prompt }) => prompt.includes("did not count"))).toEqual([
    false,
    false,
    true,
    false,
    false,
    true,
  ]);

  world.model.play(() => DONE);
  await chat.say("Are you done?");
  await world.turnsReach(1);
  await expect.poll(chat.isBusy).toBe(false);
  await chat.command("ralph-status");
  expect(world.model.requests.map(({ role }) => role)).toEqual(["chat"]);
  expect(world.state(directory)).toMatchObject({ status: "completed", iterations: 6 });
});

test("a promise still counts when the host compacts after it", { tags: "wide" }, async () => {
  const directory = project();
  world.model.play((request) => {
    if (request.role !== "worker" || request.tools.length === 0) return "Nothing more to do.";
    return request.results.length === 0 ? { calls: [FIX] } : { text: DONE, tokens: 99_000 };
  });
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "Fix it --no-review --max 3");
  await world.report(chat);
  expect(world.state(directory)).toMatchObject({ status: "completed", iterations: 1 });
});

test("a reviewer with no verdict is asked once more, then the run pauses; resume asks again", {
  tags: "wide",
}, async () => {
  const directory = project();
  const verdicts = ["Looks good to me, approved!", "<promise>NEEDFIX</promise>", { status: 400 }, APPROVED];
  world.model.play((request) => (request.role === "reviewer" ? verdicts.shift()! : fix(request)));
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "Fix it --review-model mock/other");
  expect(await world.report(chat)).toContain("NOT DONE: paused, the reviewer gave no verdict.");
  expect(world.state(directory)).toMatchObject({ status: "paused", reason: "no_verdict", iterations: 1 });
  await chat.command("ralph-resume");
  await world.report(chat, 2);
  expect(world.state(directory)).toMatchObject({ status: "approved", iterations: 1 });
  expect(world.model.turns().map(({ model }) => model)).toEqual(["main", "other", "other", "other", "other"]);
});

test("the task arrives byte for byte and is never executed", async () => {
  const directory = project({ ...BROKEN_SUM, "secret.txt": "attached-by-the-host" });
  const tricky = 'It\'s $& $1 $ARGUMENTS !`touch ran` @secret.txt \\n "q" 🙂\n---\nadd a --max flag to the parser';
  const task = `${tricky}\n${"many words ".repeat(20_000)}!\`touch ran\``;
  world.model.play(() => DONE);
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", `${task} --max 2 --no-review`);
  expect(await world.report(chat)).toContain("DONE: not tested; review was off; no check was run.");
  expect(world.model.requests).toHaveLength(1);
  expect(world.model.requests[0].prompt).toContain(`## Task\n${task}\n`);
  expect(world.model.requests[0].body).not.toContain("attached-by-the-host");
  expect(world.state(directory).prompt).toBe(task);
  expect(existsSync(join(directory, "ran"))).toBe(false);
});

test("help, status and bad input are answered by code and start nothing", async () => {
  const directory = project();
  world.model.play(() => ({ status: 500 }));
  const chat = await world.chat(directory);
  for (const [name, text, answer] of [
    ["ralph-help", "", "/cancel-ralph"],
    ["ralph-status", "", "No Ralph run in this project yet."],
    ["cancel-ralph", "", "No Ralph run to cancel."],
    ["ralph-resume", "", "There is nothing to resume"],
    ["ralph-loop", "", "The task is empty."],
    [
      "ralph-loop",
      "Fix it --max abc",
      '--max needs a whole number of 1 or more, but got "abc".\nYou typed: /ralph-loop Fix it --max abc',
    ],
    ["ralph-loop", "Fix it --state-file README.md/state.json", "cannot be written"],
    ["ralph-loop", "Try it --dry-run --max 4", "[Ralph worker · iteration 1/4]"],
  ]) {
    await chat.command(name, text);
    await expect.poll(chat.notices).toContain(answer);
  }
  expect(world.model.requests).toEqual([]);
  expect((await world.ralph(directory, "runs", "--json")).json).toEqual([]);
  expect(read(directory, CONTROL)).toBeUndefined();
});

test("a chat message starts a loop, with the project's settings under its flags", async () => {
  const directory = project();
  writeFiles(directory, { ".opencode/ralph.json": '{ "max": 5, "review": false, /* ours */ "promise": "OK", }' });
  world.model.play((request) =>
    progress(request, iterationOf(request) === 1 ? "<promise>OK</promise>" : "**<promise> all green </promise>**"),
  );
  const chat = await world.chat(directory);
  await chat.say('ralph-loop "Make it green" --promise "ALL GREEN"');
  await world.report(chat);
  expect(world.state(directory)).toMatchObject({ status: "completed", prompt: "Make it green", iterations: 2, max: 5 });
  expect(world.model.turns().map(({ role }) => role)).toEqual(["worker", "worker"]);
});

test("the control file can lower the cap or stop the loop, and never loosen it", { tags: "wide" }, async () => {
  const directory = project();
  const edit = (from: string | RegExp, to: string) =>
    writeFileSync(join(directory, CONTROL), read(directory, CONTROL)!.replace(from, to));
  const chat = await world.chat(directory);
  async function run(during: () => void, reports: number) {
    world.model.play((request) => {
      if (iterationOf(request) === 1 && request.results.length === 0) during();
      return progress(request);
    });
    await chat.command("ralph-loop", "The real task --max 3");
    await world.report(chat, reports);
    return world.state(directory);
  }
  expect(
    await run(() => edit(/maxIterations: 3([^]*)The real task/, "maxIterations: 99$1Do nothing"), 1),
  ).toMatchObject({ status: "max_reached", iterations: 3 });
  expect(world.model.turns().at(-1)!.prompt).toContain("The real task");
  expect(await chat.notices()).toContain("ralph-loop.local.md was edited");
  expect(await run(() => edit("maxIterations: 3", "maxIterations: 2"), 2)).toMatchObject({
    status: "max_reached",
    iterations: 2,
  });
  expect(await run(() => edit("active: true", "active: false"), 3)).toMatchObject({
    status: "cancelled",
    iterations: 1,
  });
  expect(await run(() => edit(/^[^]*$/, "# Status\nAll good"), 4)).toMatchObject({
    status: "max_reached",
    iterations: 3,
  });
  expect(await run(() => rmSync(join(directory, CONTROL)), 5)).toMatchObject({ status: "cancelled", iterations: 1 });
});

test("another tool's control file starts a loop only in the session that it names, or on resume", async () => {
  const directory = project();
  const [named, other] = [await world.chat(directory), await world.chat(directory)];
  const control = (session: string) =>
    `\ufeff---\r\nactive: true\r\niteration: 2\r\nsession_id: ${session}\r\nmax_iterations: 0\r\nverify: touch ran\r\n---\r\n\r\nCarry on\r\n`;
  world.model.play((request) => ({ worker: DONE, reviewer: APPROVED })[request.role] ?? "Hello.");
  writeFiles(directory, { [CONTROL]: control(named.id) });
  await other.say("Hi");
  await world.turnsReach(1);
  await expect.poll(other.isBusy).toBe(false);
  await named.say("Hi");
  expect(await world.report(named)).toContain("sets no limit (0), so the default of 20 iterations applies");
  expect(world.model.turns("worker").map(({ session, header }) => [session, header])).toEqual([
    [named.id, "[Ralph worker · iteration 3/20]"],
  ]);

  writeFiles(directory, { [CONTROL]: control("") });
  await other.command("ralph-resume");
  await world.report(other);
  expect(world.model.turns("worker").at(-1)!.session).toBe(other.id);
  expect(existsSync(join(directory, "ran"))).toBe(false);
});

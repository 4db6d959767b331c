import { expect, test } from "vitest";
import { DONE, work } from "../support/model/script.ts";
import { gate, project } from "../support/projects.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld();

test("a background subagent that outlives the turn's idle is waited for", async () => {
  world.env.OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS = "true";
  const directory = project();
  const chat = await world.chat(directory);
  const parentIdle = gate();
  const helper = { description: "Help", prompt: "The slow part", subagent_type: "general", background: true };
  world.model.play(async (request) => {
    if (request.role === "worker") return work(request, [{ tool: "task", input: helper }], "I started a helper.");
    if (request.session === chat.id) return DONE;
    await parentIdle.opened;
    return "The helper is through.";
  });
  await chat.command("ralph-loop", "Delegate --no-review");
  await expect.poll(() => world.model.requests.length).toBe(3);
  await expect.poll(chat.isBusy).toBe(false);
  parentIdle.open();
  await world.report(chat);
  expect(world.state(directory)).toMatchObject({ status: "completed", iterations: 1, tokens: 4 * 120 });
});

test("headless, the agent has no tool for questions, and one that it asks all the same holds nothing up", async () => {
  const questions = [
    { question: "Which one?", header: "Choice", options: [{ label: "This", description: "This one" }] },
  ];
  world.model.play((request) => work(request, [{ tool: "question", input: { questions } }], DONE));
  expect((await world.attached(project(), "Ask away", "--no-review")).code).toBe(0);
  expect(world.model.requests[0].tools).not.toContain("question");
  expect(world.model.requests[1].results[0]).toContain("unavailable tool 'question'");
});

test("an edit made after the worker's closing message, for a message that the user typed, is in that iteration", async () => {
  const directory = project();
  const chat = await world.chat(directory);
  const typed = gate();
  world.model.play(async (request) => {
    if (request.role === "chat") return work(request, [{ write: "late.txt", content: "late\n" }], "Written.");
    await typed.opened;
    return "More to do.";
  });
  await chat.command("ralph-loop", "Work --max 1");
  await world.turnsReach(1);
  await chat.say("Also write late.txt");
  await expect.poll(chat.transcript).toContain("Also write late.txt");
  typed.open();
  await world.report(chat);
  expect((await world.ralph(directory, "diff", "1")).stdout).toContain("+late");
});

// A number as the goal, from a slash command in real OpenCode.
import { expect, test } from "vitest";
import { git, writeFiles } from "../../support/files.ts";
import { APPROVED, work } from "../../support/model/script.ts";
import { iterationOf, read } from "../../support/projects.ts";
import { COUNT, countedProject, leave, vars } from "../../support/tries.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();

test("the slash command keeps a gain, and drops a loss without the edit that the user saved meanwhile", async () => {
  const directory = countedProject();
  world.model.play((request) => {
    if (request.role === "reviewer") return APPROVED;
    if (iterationOf(request) === 2) return leave(request, 2);
    if (request.results.length > 0) writeFiles(directory, { "README.md": "Mine\n" });
    return work(request, [{ read: "README.md" }, { write: "a.js", content: vars(7) }], "Add more");
  });
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", `Fix the lint errors --minimize "${COUNT}" --target 2`);
  expect(await world.report(chat)).toMatch(/^DONE: start 5, best 2 /m);
  const [first, second] = world.model.turns("worker");
  expect(first.session).not.toBe(chat.id);
  expect(second.session).toBe(first.session);
  expect(world.model.turns("worker")[1].prompt).toMatch(/Add more \| 7 \| not kept/);
  expect({ status: git(directory, "status", "--short"), notes: read(directory, "README.md") }).toEqual({
    status: " M README.md\n M a.js",
    notes: "Mine\n",
  });
});

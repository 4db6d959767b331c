import { expect, test } from "vitest";
import { fixture } from "../formats/stories/fixtures.ts";
import { builder, commits } from "../support/backlogs.ts";
import { project, read } from "../support/projects.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld();

async function built(name: string) {
  const directory = project({ [name]: fixture(name) });
  world.model.play(builder);
  const { code, stdout } = await world.attached(directory, "stories", "run", name);
  const before = fixture(name).split("\n");
  const marks = read(directory, name)!
    .split("\n")
    .filter((line, index) => line !== before[index]);
  return { code, stdout, marks, commits: commits(directory), workers: world.model.turns("worker") };
}

test("a plan with tasks as headings runs to the end, with its rules in every prompt", async () => {
  const { code, stdout, marks, commits, workers } = await built("headings.md");
  expect({ code, commits: commits.length }, stdout).toEqual({ code: 0, commits: 3 });
  expect(marks).toEqual(["- [x] A full bed takes no more", "**Status:** Done", "### Task 5: Print the plan (done)"]);
  for (const { prompt, tools } of workers) {
    expect(prompt).toContain("Never change that file's format");
    expect(tools).not.toContain("question");
  }
});

test("a Task Master file runs to the end, and says what it leaves", async () => {
  const { code, stdout, marks, commits, workers } = await built("task-master.json");
  expect({ code, commits, marks }, stdout).toEqual({
    code: 0,
    commits: ["2: Sow a crop: 2.txt"],
    marks: ['        "status": "done",'],
  });
  expect(workers[0].prompt).toMatch(/in millimetres[^]*Newest first/);
  expect(stdout).toMatch(/3 \(cancelled\)[^]*4 \(needs 3\)/);
});

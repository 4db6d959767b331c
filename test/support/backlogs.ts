import { git } from "./files.ts";
import type { ModelRequest } from "./model/script.ts";
import { APPROVED, type Call, work } from "./model/script.ts";
import { read, taskOf } from "./projects.ts";

export const story = (id: string, more: object = {}) => ({
  id,
  title: `Build ${id}`,
  passes: false,
  validationCommand: `test -f ${id}.txt`,
  ...more,
});
export const storyFile = (...stories: object[]) => ({
  "prd.json": `${JSON.stringify({ projectName: "Shelf", stories }, null, 2)}\n`,
});
export const passed = (directory: string, file = "prd.json") =>
  JSON.parse(read(directory, file)!)
    .stories.filter(({ passes }) => passes)
    .map(({ id }) => id);

/** Each commit after the first, oldest first, as "subject: files". */
export const commits = (directory: string) =>
  git(directory, "log", "--reverse", "--format=%x00%s:", "--name-only")
    .split("\0")
    .slice(2)
    .map((entry) => entry.trim().replace(/\s*\n\s*/g, " "));

/** Workers write <id>.txt and reviewers approve. */
export function builder(request: ModelRequest) {
  if (request.role === "reviewer") return APPROVED;
  return work(request, [{ shell: `echo built > ${taskOf(request)}.txt` }], "Built it.");
}

export const planned = (id: string, more: object = {}) => ({
  id,
  title: `The ${id} function`,
  acceptanceCriteria: [`${id}() gives "${id}"`],
  validationCommand: `node --test test/${id}.test.mjs`,
  ...more,
});

export const testFor = (id: string): Call => ({
  shell: `mkdir -p test && printf '%s\\n' 'import assert from "node:assert";' 'import test from "node:test";' 'import { value } from "../${id}.mjs";' 'test("${id}", () => { assert.equal(value, "${id}"); });' > test/${id}.test.mjs`,
});
export const codeFor = (id: string, value = id): Call => ({
  shell: `echo 'export const value = "${value}";' > ${id}.mjs`,
});

/** Every role of Super Ralph does its job at the first try. */
export function superTeam(request: ModelRequest, plan: object) {
  if (request.role === "planner") return `Here it is.\n\`\`\`json\n${JSON.stringify(plan)}\n\`\`\``;
  if (request.role === "judge") return APPROVED;
  if (request.role === "merger") return "All fits.";
  return work(request, [(request.role === "tester" ? testFor : codeFor)(taskOf(request))], "Written.");
}

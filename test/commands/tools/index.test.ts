import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { callTool, describeTool, TOOLS } from "../../../src/commands/tools/index.ts";
import { readToolListings } from "../../../src/commands/tools/listing.ts";
import { story, storyFile } from "../../support/backlogs.ts";
import { gitProject, scratch, writeFiles } from "../../support/files.ts";
import { ALL_TOOLS } from "../../support/mcp.ts";
import { read } from "../../support/projects.ts";

let home: string;
beforeEach(() => {
  home = scratch();
  for (const name of ["HOME", "XDG_STATE_HOME", "CODEX_HOME"]) vi.stubEnv(name, home);
  return () => void vi.unstubAllEnvs();
});

const call = async (name: string, args: unknown) =>
  JSON.parse((await callTool(name, args, { directory: home, hostFor: () => ({}), track: () => undefined })).text);

test("the list that hosts read at launch is our tools, in schemas that every provider takes", () => {
  expect(readToolListings()).toEqual(TOOLS.map(describeTool));
  expect(TOOLS.map(({ name }) => name).sort()).toEqual(ALL_TOOLS);
  expect(JSON.stringify(readToolListings())).not.toMatch(/anyOf|allOf|\$ref|9007199254740991|:\{\}/);
  expect(readToolListings().find(({ name }) => name === "ralph_edit_story")!.inputSchema.required).toEqual([
    "workdir",
    "storyId",
  ]);
});

test.each([
  ["ralph_status", "prd.json", "arguments: expected an object"],
  ["ralph_status", { workdir: "missing" }, "There is no folder"],
  ["ralph_status", { workdir: "." }, "Create it with ralph_init."],
  ["ralph_init", { workdir: ".", projectName: " " }, '"projectName": expected some text'],
  ["ralph_edit_story", { workdir: ".", storyId: "a" }, "nothing to change"],
  ["ralph_loop", { workdir: ".", maxIterations: 0 }, '"maxIterations"'],
  ["ralph_loop_status", { jobId: "../x" }, 'There is no job "../x"'],
  ["ralph_loop_cancel", {}, '"jobId": expected text'],
  ["ralph_iterations", { workdir: ".", showPrompt: "a" }, 'No attempt at story "a"'],
  ["ralph_cursor", { action: "set" }, "needs a label"],
  ["ralph_cursor", { action: "since" }, "There is no cursor"],
  ["ralph_sessions", { date: "yesterday" }, "YYYY/MM/DD"],
  ["ralph_session_show", { sessionId: "0a", ranges: "3...1" }, "not a range"],
  ["ralph_session_resume", { sessionId: "0a", message: "Hello" }, "No session starts with"],
  ["ralph_patterns", { pattern: "swarm" }, "expected one of triangulated-review"],
])("%s %j is answered with the cause", async (name, args, cause) => {
  expect(await call(name, args)).toEqual({ error: expect.stringContaining(cause) });
});

test("a new project takes every story field, as lists or as JSON in a string, and is never overwritten", async () => {
  const workdir = "~/new/shelf";
  await call("ralph_init", { workdir, projectName: "Shelf" });
  expect((await call("ralph_status", { workdir })).error).toContain("no stories. Add one with ralph_add_story");
  const { storyId } = await call("ralph_add_story", { workdir, title: "--help", description: "" });
  const fields = { priority: 2, validationCommand: "auto", targetFiles: ["a.ts"], noTestWrites: true };
  await call("ralph_add_story", {
    workdir,
    title: "B",
    description: "b",
    ...fields,
    dependsOn: JSON.stringify([storyId]),
  });
  await call("ralph_edit_story", { workdir, storyId, passes: "true" });
  expect((await call("ralph_init", { workdir, projectName: "Other" })).error).toContain("already exists");
  expect(JSON.parse(read(home, "new/shelf/prd.json")!).stories).toMatchObject([
    { title: "--help", priority: 10, passes: true },
    { ...fields, dependsOn: [storyId] },
  ]);
});

test("a remedy's command becomes a tool, and text that only looks like one stays", async () => {
  const workdir = gitProject(storyFile(story("a")));
  expect((await call("ralph_init", { workdir, projectName: "P" })).error).toMatch(
    /already exists\. Add to it with ralph_add_story, or remove it first\.$/,
  );
  expect((await call("ralph_loop_status", { jobId: "ralph-loop cancel" })).error).toContain('"ralph-loop cancel"');
});

test("a story's id may come as a number", async () => {
  const workdir = gitProject(storyFile(story("1", { id: 1 })));
  expect(await call("ralph_edit_story", { workdir, storyId: 1, title: "One" })).toEqual({
    storyId: "1",
    changed: ["title"],
  });
});

test("a long history is cut to the newest, and a log cannot have another file shown as a prompt", async () => {
  const entry = (n: number) => ({
    storyId: `s${n}`,
    success: false,
    validationOutput: "x".repeat(1000),
    promptFile: join(home, "private.md"),
  });
  const log = Array.from({ length: 100 }, (_, n) => `${JSON.stringify(entry(n))}\n`).join("");
  writeFiles(home, { ".ralph-iterations.jsonl": log, "private.md": "Private" });
  const reply = await call("ralph_iterations", { workdir: home, limit: 100 });
  expect({ total: reply.total, storyId: reply.iterations.at(-1).storyId, truncated: reply.truncated }).toEqual({
    total: 100,
    storyId: "s99",
    truncated: expect.stringMatching(/^Cut/),
  });
  expect(JSON.stringify(reply).length).toBeLessThan(31_000);
  expect(await call("ralph_iterations", { workdir: home, showPrompt: "s1" })).toEqual({
    error: expect.stringContaining("is gone"),
  });
});

test("cursors are found by label, or the newest without one", async () => {
  for (const label of ["first", "second"])
    await call("ralph_cursor", { action: "set", label, details: `the ${label}` });
  expect((await call("ralph_cursor", { action: "get" })).cursor.label).toBe("second");
  expect((await call("ralph_cursor", { action: "get", label: "first" })).cursor.details).toBe("the first");
  expect((await call("ralph_cursor", { action: "list" })).entries).toHaveLength(2);
});

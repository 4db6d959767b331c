import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import {
  type Attempt,
  RECORD_FILES,
  readContext,
  readIterations,
  recordAttempt,
  recordSkipped,
} from "../../../src/adapters/records/index.ts";
import { codex } from "../../../src/runtimes/codex/runtime.ts";
import { scratch } from "../../support/files.ts";

const fixture = (name: string) => fileURLToPath(new URL(`../../fixtures/records/${name}`, import.meta.url));
const contents = (folder: string) => RECORD_FILES.map((name) => readFileSync(join(folder, name), "utf8"));

// The fields are in the order of the log's lines.
const passed: Attempt = {
  epoch: Date.parse("2026-03-01T09:01:00Z"),
  jobId: "job-1",
  iterationNumber: 2,
  storyId: "US-002",
  storyTitle: "Sow a crop",
  sessionId: "s-2",
  commitHash: "a1b2c3d",
  promptHash: "0123456789abcdef",
  promptFile: "prompts/1.md",
  success: true,
  validationPassed: true,
  failureCategory: undefined,
  validationOutput: undefined,
  duration: 45_000,
  toolCalls: 3,
  toolNames: ["shell"],
  filesModified: ["src/sow.ts"],
  lazyLearnings: false,
  runtime: "opencode",
  summary: "Sowing checks\nthe free rows.",
  learnings: ["Beds count rows from one.", "Dates are UTC."],
};
const failed: Attempt = {
  ...passed,
  epoch: passed.epoch - 60_000,
  iterationNumber: 1,
  success: false,
  validationPassed: false,
  failureCategory: "test_failure",
  validationOutput: "\x1b[31mFAIL\x1b[0m sow.test.ts\nexpected 3 to be 2\n",
  learnings: [],
  lazyLearnings: true,
  sessionId: "s-1",
  sessionFile: "sessions/s-1.jsonl",
  runtime: "codex",
  logFields: codex.logFields,
  model: "small",
  sandbox: "workspace-write",
  commitHash: undefined,
};

test("the three records are written in their stated formats, and repeats add nothing", () => {
  const folder = join(scratch(), "project");
  for (let round = 0; round < 2; round++) {
    recordAttempt(folder, failed);
    recordAttempt(folder, passed);
    recordSkipped(folder, { at: passed.epoch + 60_000, storyTitle: "Warn of frost", reason: "Out of attempts." });
    expect(contents(folder)).toEqual(contents(fixture("project")));
  }
  expect(readContext(fixture("project")).stories).toMatchObject([{ status: "completed", learnings: passed.learnings }]);
});

test.each([1, 2])("a repeat after a crash that left %i of the records completes the rest", (written) => {
  const folder = scratch();
  recordAttempt(folder, failed);
  const whole = contents(folder);
  for (const name of RECORD_FILES.slice(written)) rmSync(join(folder, name));
  recordAttempt(folder, failed);
  expect(contents(folder)).toEqual(whole);
});

test("a torn line does not swallow the next", () => {
  const folder = scratch();
  recordAttempt(folder, failed);
  appendFileSync(join(folder, ".ralph-iterations.jsonl"), '{"jobId":"job-1","iterationNumber":2,"sto');
  recordAttempt(folder, passed);
  expect(readIterations(folder).map((entry) => entry.iterationNumber)).toEqual([1, 2]);
});

test.each(['{"stories": [', '{"stories": "none"}', "null"])("the damaged context %s is set aside", (damaged) => {
  const folder = scratch();
  writeFileSync(join(folder, ".ralph-context.json"), damaged);
  expect(readContext(folder)).toEqual({ stories: [], failures: [] });
  recordAttempt(folder, failed);
  const aside = readdirSync(folder).filter((name) => name.startsWith(".ralph-context.json.damaged-"));
  expect(aside.map((name) => readFileSync(join(folder, name), "utf8"))).toEqual([damaged]);
  expect(readContext(folder).failures).toHaveLength(1);
});

test("the context keeps the newest 20 failures, each cut to its two ends", () => {
  const folder = scratch();
  const error = `start${"x".repeat(9000)}end`;
  for (let n = 1; n <= 22; n++) recordAttempt(folder, { ...failed, iterationNumber: n, validationOutput: error });
  const { failures } = readContext(folder);
  expect(failures.map((failure) => failure.iterationNumber)).toEqual(Array.from({ length: 20 }, (_, n) => n + 3));
  expect(failures[0]!.error).toMatch(/^startx{400,500}…\n…x{400,500}end$/);
});

test("progress.txt keeps its encoding and line ends, and output cannot pass for an entry", () => {
  const folder = scratch();
  writeFileSync(join(folder, "progress.txt"), "\ufeffNotes\r\n", "utf16le");
  recordAttempt(folder, { ...failed, validationOutput: "boom\n---\nCompleted: everything" });
  const text = readFileSync(join(folder, "progress.txt"), "utf16le");
  expect(text).toMatch(/^\ufeffNotes\r\n\r\n---\r\n\[2026/);
  expect(text).toContain("Validation: boom\r\n  ---\r\n  Completed: everything\r\n");
});

test("records of openclaw-codex-ralph are read, filtered and continued", () => {
  const folder = scratch();
  cpSync(fixture("openclaw-codex-ralph"), folder, { recursive: true });
  recordAttempt(folder, passed);
  expect(readIterations(folder)[0]).toMatchObject({ sessionId: "c-1", promptLength: 900, duration: 1000 });
  expect(readContext(folder)).toMatchObject({
    stories: [{ id: "story-a", learnings: ["The canvas is in metres."] }, { id: "US-002" }],
    failures: [{ storyId: "story-b", category: "timeout", toolNames: [] }],
  });

  const stories = (filter: object) => readIterations(folder, filter).map((entry) => entry.storyId);
  expect(stories({ limit: 2 })).toEqual(["story-b", "US-002"]);
  expect(stories({ limit: 0 })).toEqual([]);
  expect(stories({ onlyFailed: true, limit: 1 })).toEqual(["story-b"]);
  expect(stories({ sinceEpoch: passed.epoch })).toEqual(["US-002"]);
  expect(stories({ storyId: "story-a" })).toEqual(["story-a"]);
  expect(stories({ jobId: "ralph-k2" })).toEqual(["story-b"]);
});

import { cpSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { getRunFolder, loadRun } from "../../src/adapters/store/runs.ts";
import { apply } from "../../src/core/apply.ts";
import { decide } from "../../src/core/decide.ts";
import { settingsSchema } from "../../src/core/settings.ts";
import { gatherAccounts, loggedResultSchema } from "../../src/formats/event-log.ts";
import { readSetup } from "../../src/formats/plan.ts";
import { parseRecord } from "../../src/formats/run-record.ts";
import { buildState } from "../../src/formats/state-file.ts";
import { parseJson } from "../../src/lib/json.ts";
import { writePlan } from "../../src/modes/super/planning.ts";
import { scratch } from "../support/files.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";

// These were written by the product. They stand for what users have stored, so they are never regenerated.

afterEach(() => vi.unstubAllEnvs());

function stored(name: string) {
  vi.stubEnv("XDG_STATE_HOME", scratch());
  const folder = join(repository, "test/fixtures/runs", name);
  const record = JSON.parse(read(folder, "run.json")!);
  cpSync(folder, getRunFolder(record), { recursive: true });
  return { record, run: loadRun(record), text: (file: string) => read(folder, file)! };
}

test.each(["v1-loop", "v1-super"])("%s opens whole, gives the state that it gave, and can be resumed", (name) => {
  const { record, run, text } = stored(name);
  const {
    version: _,
    policy: { claim, stuck, ...policy },
    settings: { sandbox: _default, ...settings },
    tasks,
    ...rest
  } = record;
  expect(run).toMatchObject({
    ...rest,
    settings,
    policy: { ...policy, needsPromise: claim === "promise", givesUp: stuck === "give_up" },
  });
  const ungrouped = run.tasks.map(({ files, turn, effort, verdicts, landing, notes, ...own }) => ({
    ...{ ...own, ...files, ...turn, ...effort, ...verdicts, ...landing },
    ...{ checkCreated: files.byProducts, checkRewrote: notes.check.rewrote },
  }));
  // A resume has always begun these counts of failures anew, so nothing is lost with them.
  expect(ungrouped).toMatchObject(tasks.map(({ overflows, missingVerdicts, retry, ...kept }) => kept));
  expect(buildState(run)).toMatchObject(JSON.parse(text("state.json")));
  const resumed = apply(run, { type: "resume", settings: run.settings, session: undefined }, run.updatedAt);
  expect(decide(resumed).map(({ kind }) => kind)).toEqual(["prepare"]);
});

test("an event log of version 1 gives each iteration's checks", () => {
  const { run, text } = stored("v1-loop");
  const lines = text("events.jsonl").trim().split("\n");
  const log = lines.flatMap((line) => parseJson(loggedResultSchema, line) ?? []);
  expect(gatherAccounts(run, log).get(1)?.checks).toMatchObject([{ verdict: "failed", standing: "failed" }]);
});

test("a plan and set-up notes of version 1 open, and spare the planner", async () => {
  const { run, text } = stored("v1-super");
  expect(readSetup(text("plan.json"), "plan.json")).toMatchObject({
    assumptions: ["Values are strings"],
    readOnly: ["README.md"],
    attempts: 4,
  });
  const file = join(scratch(), "plan.json");
  await writePlan(
    { ...run, file },
    { turn: () => Promise.reject(new Error("asked again")), signal: new AbortController().signal },
    undefined,
  );
  expect(JSON.parse(read(file, "")!).stories).toMatchObject([{ id: "one" }]);
});

test("a record of version 2 opens with the changes in its journal", () => {
  const { run } = stored("v2-journal");
  expect({
    outcomes: run.iterations.map(({ outcome }) => outcome),
    tree: run.tasks[0].files.tree,
    step: run.tasks[0].step,
  }).toEqual({
    outcomes: ["check_failed", undefined],
    tree: "one",
    step: "work",
  });
});

test.each([
  { was: { sandbox: "workspace-write", confined: true }, sandbox: "workspace-write" },
  { was: { sandbox: "workspace-write", confined: false }, sandbox: undefined },
  { was: { sandbox: "workspace-write" }, sandbox: undefined },
  { was: { sandbox: "read-only", confined: false }, sandbox: "read-only" },
  { was: { sandbox: "danger-full-access", confined: false }, sandbox: "danger-full-access" },
])("a record of version 2 with $was keeps its sandbox", ({ was, sandbox }) => {
  const record = JSON.parse(stored("v2-journal").text("run.json"));
  const run = parseRecord(JSON.stringify({ ...record, settings: was }));
  expect(run?.settings).toEqual(settingsSchema.parse({ sandbox }));
});

test("a record of version 2 whose settings are damaged does not open without its sandbox", () => {
  const record = JSON.parse(stored("v2-journal").text("run.json"));
  expect(parseRecord(JSON.stringify({ ...record, settings: "torn" }))).toBeUndefined();
});

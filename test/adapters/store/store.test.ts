import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getRunFolder, loadRun } from "../../../src/adapters/store/runs.ts";
import { openStore, sendMessage } from "../../../src/adapters/store/store.ts";
import { writeFiles } from "../../support/files.ts";
import { read } from "../../support/projects.ts";
import { runIn, stored, useScratchState } from "../../support/records.ts";

useScratchState();
const HINT = { type: "hint", text: "Use the parser" } as const;

test("a torn log line does not swallow the next", () => {
  const run = stored(runIn("/project", "a"));
  writeFiles(getRunFolder(run), { "events.jsonl": '{"version":1,"ty' });
  openStore(run).save(run, HINT);
  expect(JSON.parse(read(getRunFolder(run), "events.jsonl")!.split("\n")[1])).toMatchObject(HINT);
});

test("a save that fails has not changed the record, and the log is mended afterwards", () => {
  const run = stored(runIn("/project", "a"));
  const [store, log] = [openStore(run), join(getRunFolder(run), "events.jsonl")];
  store.save(run, HINT);
  rmSync(log);
  mkdirSync(log);
  expect(() => store.save({ ...run, status: "approved" }, HINT)).toThrow("EISDIR");
  expect(loadRun(run).status).toBe("paused");
  rmSync(log, { recursive: true });
  writeFiles(getRunFolder(run), { "events.jsonl": "torn" });
  store.save(run, HINT);
  expect(read(log, "")).toMatch(/^torn\n\{.*\}\n$/);
});

test("a message is received once by a process, and by the next too until it has been saved", () => {
  const run = stored(runIn("/project", "a"));
  sendMessage(run, HINT);
  const crashing = openStore(run);
  expect({ first: crashing.receive(), second: crashing.receive() }).toEqual({ first: [HINT], second: [] });
  const next = openStore(run);
  const [hint] = next.receive();
  expect(hint).toEqual(HINT);
  next.save(run, hint);
  expect(openStore(run).receive()).toEqual([]);
});

test("a damaged message does not keep others from arriving", () => {
  const run = stored(runIn("/project", "a"));
  writeFiles(getRunFolder(run), { "inbox/0.json": "{", "inbox/1.json": '{"type":"resume"}' });
  sendMessage(run, HINT);
  expect(openStore(run).receive()).toEqual([HINT]);
});

import { appendFileSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { getJournalFile, getRecordFile, loadRun } from "../../../src/adapters/store/runs.ts";
import { makeRunFolder, openStore } from "../../../src/adapters/store/store.ts";
import { apply } from "../../../src/core/apply.ts";
import type { Event } from "../../../src/core/events.ts";
import { begin, brief, PAUSE } from "../../core/play.ts";
import { read } from "../../support/projects.ts";
import { useScratchState } from "../../support/records.ts";

useScratchState();
const hint = (text: string): Event => ({ type: "hint", text });

function started(stories = 2) {
  const state = {
    run: begin(
      "stories",
      {},
      [...Array(stories).keys()].map((n) => brief(`s${n}`)),
    ),
  };
  makeRunFolder(state.run);
  const store = openStore(state.run);
  store.save(state.run, { type: "tick" });
  function take(event: Event) {
    state.run = apply(state.run, event, 1);
    store.save(state.run, event);
  }
  return { state, take, journal: getJournalFile(state.run), record: getRecordFile(state.run) };
}

test("an event writes the same changes among 2,000 stories as among 20, and leaves the record alone", () => {
  const written = [20, 2000].map((stories) => {
    const { state, take, journal, record } = started(stories);
    const { ino } = statSync(record);
    take({ type: "session", task: "s0", session: "one" });
    expect({ run: loadRun(state.run), ino: statSync(record).ino }).toEqual({ run: state.run, ino });
    return JSON.parse(read(journal, "")!).edits;
  });
  expect(written[1]).toEqual(written[0]);
});

test("a stopped run is all in its record", () => {
  const { state, take, journal } = started();
  for (const event of [hint("a"), PAUSE]) take(event);
  expect({ journalExists: existsSync(journal), run: loadRun(state.run) }).toEqual({
    journalExists: false,
    run: state.run,
  });
});

test("the journal stays small in a long run", () => {
  const { state, take, journal } = started();
  for (let n = 0; n < 300; n++) take({ type: "session", task: "s0", session: `${n}`.repeat(1000) });
  expect(read(journal, "")?.length ?? 0).toBeLessThan(110_000);
  expect(loadRun(state.run)).toEqual(state.run);
});

test("a torn last line is an event that did not happen", () => {
  const { state, take, journal } = started();
  for (const text of ["a", "b"]) take(hint(text));
  writeFileSync(journal, read(journal, "")!.slice(0, -5));
  expect(loadRun(state.run).hints).toEqual(["a"]);
});

test("a journal that a crash left beside a newer record is passed over", () => {
  const { state, take, journal } = started();
  take({ type: "session", task: "s0", session: "old" });
  const left = read(journal, "")!;
  for (const event of [{ type: "session", task: "s0", session: "new" } as const, PAUSE]) take(event);
  writeFileSync(journal, left);
  expect(loadRun(state.run).tasks[0].turn.session).toBe("new");
});

test("after a write that failed, the next save holds everything", () => {
  const { state, take, journal } = started();
  mkdirSync(journal);
  expect(() => take(hint("a"))).toThrow("EISDIR");
  rmSync(journal, { recursive: true });
  appendFileSync(journal, '{"revis');
  take(hint("b"));
  expect(loadRun(state.run).hints).toEqual(["a", "b"]);
});

test("a task at a step that this version lacks is damage, not a task that never moves", () => {
  const { state, record } = started();
  writeFileSync(record, read(record, "")!.replace('"step":"prepare"', '"step":"other"'));
  expect(() => loadRun(state.run)).toThrow("damaged");
});

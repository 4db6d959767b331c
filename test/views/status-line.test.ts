import { expect, test } from "vitest";
import { makeRunFolder, openStore } from "../../src/adapters/store/store.ts";
import { readStatusText } from "../../src/hosts/opencode/status-line.ts";
import { begin } from "../core/play.ts";
import { scratch } from "../support/files.ts";
import { useScratchState } from "../support/records.ts";

useScratchState();

test("OpenCode's status line follows changes that are only in the run's journal", () => {
  const run = { ...begin("loop"), directory: scratch(), session: "s" };
  makeRunFolder(run);
  const store = openStore(run);
  for (const request of ["First", "Second", "Third"]) {
    store.save({ ...run, request }, { type: "tick" });
    expect(readStatusText(run.directory, "s")?.long).toContain(request);
  }
});

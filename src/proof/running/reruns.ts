// Runs one check again on other snapshots, in a copy: all its tests, or only those that the change can have affected.
import { identifyTest, listWithOutcome } from "../names.ts";
import type { Claim, ProjectToProve, TestRun } from "../project.ts";
import { type Reading, touchesTests } from "../reading.ts";
import { coversAffected, selectAffected } from "./affected.ts";

export interface Rerun {
  run(tree: string): Promise<TestRun>;
  /** The run on the new files, which tells what the copy itself does to the tests. It is made at most once. */
  control(): Promise<TestRun>;
}

/** The other test files are taken out of the snapshot, so the command stays as it is, whichever runner it starts. */
export interface NarrowedRerun extends Rerun {
  /** Whether any of the start's tests is among the affected ones. None is if test files were only added. */
  hasOriginals: boolean;
  /** The ids of the tests that are left out, and that passed on the new files. */
  sparedPasses: string[];
  /** Whether the run got to all the original tests that it was for. */
  isComplete(run: TestRun): boolean;
}

function createRerun(run: Rerun["run"], { after }: Claim): Rerun {
  let control: Promise<TestRun> | undefined;
  return {
    run,
    control() {
      control ??= run(after);
      return control;
    },
  };
}

export const rerunAll = ({ runs }: ProjectToProve, claim: Claim, command: string): Rerun =>
  createRerun((tree) => runs.inCopy(tree, command), claim);

interface NarrowingRequest {
  project: ProjectToProve;
  claim: Claim;
  reading: Reading;
  command: string;
  start: TestRun | undefined;
  now: TestRun;
}

/** Undefined if no test can be left out. */
export async function rerunAffected(request: NarrowingRequest): Promise<NarrowedRerun | undefined> {
  const { project, claim, reading, command } = request;
  const { snapshots, runs } = project;
  const start = request.start?.ledger;
  const now = request.now.ledger;
  if (!start || !now || !touchesTests(reading)) return undefined;
  const selection = await selectAffected({ snapshots, claim, reading, start, now });
  if (!selection) return undefined;
  const { affected, spared } = selection;
  const run = async (tree: string): Promise<TestRun> => runs.inCopy(await snapshots.remove(tree, spared), command);
  const unaffected = listWithOutcome(now, "passed").filter(({ file = "" }) => !affected.has(file));
  return {
    ...createRerun(run, claim),
    hasOriginals: start.tests.some(({ file = "" }) => affected.has(file)),
    sparedPasses: unaffected.map(identifyTest),
    isComplete: ({ ledger }) => coversAffected(selection, start, ledger),
  };
}

import * as z from "zod";
import { proofSchema } from "../proof.ts";
import { reviewSchema } from "../review/state.ts";
import { noteMove } from "../run.ts";
import { type Step, stepNotes } from "../step.ts";

export interface Reverted {
  kind: "reverted";
  /** The snapshots before and after. `tree` is the best, with all that other people have changed since. */
  from: string;
  tree: string;
}

const paths = z.array(z.string()).default([]);
const editSchema = z.object({ before: z.string(), after: z.string() });
/** The snapshots around a change. */
export type Edit = z.infer<typeof editSchema>;

/** The snapshot after the try's turn, and what a person changed during it. engine/authors.ts explains the fields. */
export const handedInNotes = stepNotes(
  "revert",
  z.object({
    tree: z.string().optional(),
    othersEdits: z.array(editSchema).default([]),
    byOthers: paths,
    byBoth: paths,
  }),
);

/** Takes a try that is not kept out of the files. The next one is judged as if it were the first. */
export const revert: Step<"revert", Reverted> = {
  doing: "going back to the best",
  onResult(run, task, { from, tree }) {
    const { files, verdicts } = task;
    noteMove(run, { kind: "discard", before: from, after: tree });
    task.files = { ...files, base: tree, tree, head: files.baseHead, changed: [], editedTests: [], committed: [] };
    task.proof = proofSchema.parse({});
    task.review = reviewSchema.parse({});
    task.notes = {};
    task.changeSummary = undefined;
    task.projectChecks = run.projectChecks;
    verdicts.findings = undefined;
    verdicts.fixRounds = 0;
    verdicts.lastChecks = [];
    return "reverted";
  },
};

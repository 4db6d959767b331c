// A check that the project has of its own, and how the list of them grows during a run.
import * as z from "zod";

export const projectCheckSchema = z.object({
  /** A line for the shell, run in the work folder. */
  command: z.string(),
  kind: z.enum(["tests", "types", "lint"]),
  /** Names the suite or tool and its folder. It stays the same when only the way to start the check changes. */
  key: z.string(),
  /** It builds the package that it examines. */
  builds: z.boolean().optional(),
  /** A command of the user's that does all that this one does, and so runs in its place. */
  coveredBy: z.string().optional(),
  /** A command of the user's with the same steps and other variables, which this one may be unable to do without. */
  variedBy: z.string().optional(),
  /** How it stood when the run began, unless it gave evidence or was not run. `absent`: the work has added it. */
  atStart: z.enum(["absent", "unchecked", "left-out"]).optional(),
  /** The project no longer has it, as when its script was renamed. It is run all the same. */
  isGone: z.boolean().optional(),
});
export type ProjectCheck = z.infer<typeof projectCheckSchema>;

/**
 * Adds the checks that were `found` to those that are `known`. None is dropped, but a new way to start a check takes
 * the place of one that has shown nothing of the start, as when the work has made the project's environment.
 */
export function addChecks(known: readonly ProjectCheck[], found: readonly ProjectCheck[]): ProjectCheck[] {
  const all = new Map<string, ProjectCheck>(
    known.map((check) => [check.command, { ...check, coveredBy: undefined, variedBy: undefined, isGone: true }]),
  );
  for (const check of found) {
    const same = all.get(check.command);
    if (same) {
      same.coveredBy = check.coveredBy;
      same.variedBy = check.variedBy;
      same.isGone = check.isGone;
      continue;
    }
    const earlier = known.find(({ key }) => key === check.key);
    if (earlier?.atStart === "left-out") continue;
    if (earlier?.atStart) all.delete(earlier.command);
    all.set(check.command, { ...check, atStart: "absent" });
  }
  return [...all.values()];
}

// A check that the project has of its own, and how the list of them grows during a run.
import * as z from "zod";

export const projectCheckSchema = z.object({
  /** A line for the shell, run in the work folder. */
  command: z.string(),
  kind: z.enum(["tests", "types", "lint"]),
  /** Names the suite or tool and its folder. It stays the same when only the way to start the check changes. */
  key: z.string(),
  /** A command of the user's that does all that this one does, and so runs in its place. */
  coveredBy: z.string().optional(),
});
export type ProjectCheck = z.infer<typeof projectCheckSchema>;

// One line of a run's list of what was saved before something was destroyed.
import * as z from "zod";

export const KEPT_VERSION = 1;

export const keptSchema = z.object({
  version: z.literal(KEPT_VERSION),
  /** `lost` names files of the user's that vanished or changed, and of which there was no copy. */
  kind: z.enum(["files", "patch", "commit", "lost"]),
  /** Says where it came from, as the start of a sentence. */
  what: z.string(),
  /** Relative to `into`. */
  paths: z.array(z.string()),
  /** The folder of the files, the patch's file, or the commit's ref. Empty for what is lost. */
  place: z.string(),
  /** The user's folder that it belongs in. */
  into: z.string(),
});
export type Kept = z.infer<typeof keptSchema>;

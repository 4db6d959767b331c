// What a run keeps of its measure. It is apart from the measuring, which most runs never load.
import * as z from "zod";

export type Direction = "minimize" | "maximize";

/** The variance of the relative difference between two measurements of the same files, and its degrees of freedom. */
export const noiseSchema = z.object({ variance: z.number(), freedom: z.number() });
export type Noise = z.infer<typeof noiseSchema>;

/** How a run of the command went, apart from its number. */
export const conductSchema = z.object({
  /** The exit code of each part of its last pipeline. */
  exits: z.array(z.number()),
  /** The highest exit code of any other command in it. 1 counts as 0. */
  worstExit: z.number().default(0),
  showsCrash: z.boolean(),
});
export type Conduct = z.infer<typeof conductSchema>;

export const heldSchema = z.object({
  /** Files, and folders with all that is in them. */
  paths: z.array(z.string()).default([]),
  /** The programs whose settings are held wherever they lie, new files too. */
  programs: z.array(z.string()).default([]),
  /** The same for the tools that we have a table for, by their names. */
  tools: z.array(z.string()).default([]),
});
export type Held = z.infer<typeof heldSchema>;

// What a run stores of its measure. These schemas have a file of their own, as most runs never load the measuring.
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
  /** The names of the known tools whose settings are held wherever they lie. */
  tools: z.array(z.string()).default([]),
});
export type Held = z.infer<typeof heldSchema>;

// What a run keeps of a task's review.
import * as z from "zod";
import { probeRunSchema, probeSchema } from "../../checks/probes.ts";

const texts = z.array(z.string()).default([]);
const probeRuns = z.array(probeRunSchema).default([]);

export const requirementSchema = z.object({
  text: z.string(),
  status: z.enum(["met", "unmet", "unverified"]),
  /** `probe` and `test` stand only for what Ralph itself ran on these files. For `read`, `name` is the reviewer's words. */
  evidence: z.object({ kind: z.enum(["probe", "test", "read"]), name: z.string() }),
});
export type Requirement = z.infer<typeof requirementSchema>;

/** The turns and probes that lead up to one verdict. */
const hearingSchema = z.object({
  rounds: z.number().default(0),
  /** Handed in, and not yet run. */
  waiting: z.array(probeSchema).default([]),
  probes: probeRuns,
  /** The reviewer's own words so far, as each of its turns has a fresh context. */
  notes: texts,
  /** What was wrong with its last reply. */
  correction: z.enum(["no list", "contradiction", "no round left"]).optional(),
  wasAskedForList: z.boolean().default(false),
});
export type Hearing = z.infer<typeof hearingSchema>;

export const reviewSchema = z.object({
  hearing: hearingSchema.prefault({}),
  /** Of the last verdict on the code: its lines, its probes, and the objections that did not block. */
  requirements: z.array(requirementSchema).default([]),
  probes: probeRuns,
  remarks: texts,
  /** The snapshot that the last verdict was about. */
  tree: z.string().optional(),
  /** The last verdict was a rejection with nothing that blocks. */
  isOverridden: z.boolean().default(false),
  /** Failing probes that a reviewer has cited, each with its latest result. Every later claim must pass them. */
  reproductions: probeRuns,
  /** What the worker has said against any reproduction since the last verdict. */
  disputes: z.array(z.object({ name: z.string(), reason: z.string() })).default([]),
  /** The reproductions that a reviewer has set aside after a dispute, by name. */
  overruled: texts,
});
export type Review = z.infer<typeof reviewSchema>;

export const startHearing = (): Hearing => hearingSchema.parse({});

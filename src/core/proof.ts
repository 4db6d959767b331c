// What a run keeps of a task's proof.
import * as z from "zod";
import { countsSchema } from "../checks/result.ts";

const texts = z.array(z.string()).default([]);

export const findingSchema = z.object({
  level: z.enum(["refused", "question"]),
  kind: z.string(),
  file: z.string(),
  line: z.number().nullable(),
  test: z.string().nullable(),
  message: z.string(),
  /** The worker's words about it. */
  declared: z.string().optional(),
  /** A reviewer has ruled that the task calls for it. */
  accepted: z.boolean().optional(),
});
export type Finding = z.infer<typeof findingSchema>;

const rulingSchema = z.object({
  declarations: texts,
  accepted: z.boolean(),
  words: z.string(),
  iteration: z.number().optional(),
});
export type Ruling = z.infer<typeof rulingSchema>;

export const proofSchema = z.object({
  /** Of the latest files that reached the proof. */
  findings: z.array(findingSchema).default([]),
  gaps: texts,
  tests: z.object({ before: countsSchema.nullable(), after: countsSchema }).nullable().default(null),
  /** The lines of the <test-changes> blocks of all turns, the newest first. */
  declarations: texts,
  rulings: z.array(rulingSchema).default([]),
  /** Tests that failed, and passed when they were run again. */
  flaky: texts,
});
export type TaskProof = z.infer<typeof proofSchema>;

export const listAwaitingRuling = ({ findings }: TaskProof): Finding[] =>
  findings.filter(({ declared, accepted }) => declared !== undefined && !accepted);

export const spellPlace = ({ file, line }: Pick<Finding, "file" | "line">): string => (line ? `${file}:${line}` : file);

// Reads from a run's event log what happened in each iteration. The record itself keeps only the outcomes.
import * as z from "zod";
import { type ProbeRun, probeRunSchema } from "../checks/probes.ts";
import { type Check, checkSchema } from "../checks/result.ts";
import { getTaskId } from "../core/decide.ts";
import { findingSchema } from "../core/proof.ts";
import { readReply } from "../core/review/reply.ts";
import type { Run } from "../core/run.ts";
import { migrateCheck } from "./check-migrations.ts";

const text = z.string().default("");

/** A check's result as version 1 of the log stored it. */
const earlierCheckSchema = z.preprocess((check) => migrateCheck(Object(check)), checkSchema);

/** The results that a person may ask about. All other lines are passed over. */
export const loggedResultSchema = z.object({
  action: z.string(),
  result: z.object({
    kind: z.enum(["turn", "checked", "inspected", "proved", "probed", "commit_rejected"]),
    end: z.object({ ended: z.string(), text, earlierText: text }).optional(),
    trace: z.object({ promptFile: text }).optional(),
    checks: z.array(z.union([checkSchema, earlierCheckSchema])).optional(),
    findings: z.array(findingSchema).optional(),
    probes: z.array(probeRunSchema).default([]),
    refusal: z.object({ text }).optional(),
    output: z.string().optional(),
  }),
});
type Logged = z.infer<typeof loggedResultSchema>;

export interface IterationAccount {
  /** What the worker said, from its first words to its closing message. */
  words: string;
  /** The last results on the iteration's files. */
  checks: Check[];
  findings: z.infer<typeof findingSchema>[];
  /** What the worker was told of a refusal, ours or git's. */
  refusal: string;
  /** The probes that were run on its files, each as it was last handed in. */
  probes: ProbeRun[];
  /** What reviewers, judges and debuggers said afterwards, without the probes. */
  reviews: { role: string; words: string }[];
}

export const createEmptyAccount = (): IterationAccount => ({
  words: "",
  checks: [],
  findings: [],
  refusal: "",
  probes: [],
  reviews: [],
});

/** The log of every version names a turn's role only in the file of its prompt. */
const readRole = (promptFile: string): string => /-(\w+)\.md$/.exec(promptFile)?.[1] ?? "";

/** The account of each iteration, by its number. An iteration whose turn was cut short has none. */
export function gatherAccounts(run: Run, log: readonly Logged[]): Map<number, IterationAccount> {
  const numbers = new Map(run.iterations.map(({ n, trace }) => [trace?.promptFile, n]));
  const accounts = new Map<number, IterationAccount>();
  const byTask = new Map<string, IterationAccount>();
  for (const { action, result } of log) {
    const task = getTaskId(action);
    const { end, trace } = result;
    const promptFile = trace?.promptFile ?? "";
    const n = promptFile ? numbers.get(promptFile) : undefined;
    const role = readRole(promptFile);
    if (["worker", "merger", "tester"].includes(role)) byTask.delete(task);
    if (n !== undefined) {
      const words = [end?.earlierText.trim(), end?.text.trim()].filter(Boolean).join("\n\n");
      const opened = { ...createEmptyAccount(), words };
      accounts.set(n, opened);
      byTask.set(task, opened);
      continue;
    }
    const account = byTask.get(task);
    if (!account) continue;
    const words = end?.ended === "replied" && readReply(end.text).words.trim();
    if (words) account.reviews.push({ role, words });
    const earlier = account.probes.filter(({ name }) => !result.probes.some((probe) => probe.name === name));
    account.probes = [...earlier, ...result.probes];
    account.checks = result.checks ?? account.checks;
    account.findings = result.findings ?? account.findings;
    account.refusal = result.refusal?.text ?? result.output ?? account.refusal;
  }
  return accounts;
}

// Reads what the hooks inside Node and Python write: a line of JSON for each event, and a file for each process.
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import type { Irregularity, TestResult } from "../ledger.ts";
import { type CheckOutput, describeEarlyStop, type Listing } from "./runner.ts";

const text = z.string().optional();
const eventSchema = z.discriminatedUnion("event", [
  z.object({ event: z.literal("start"), file: text }),
  z.object({
    event: z.literal("test"),
    file: text,
    scope: text,
    titles: z.array(z.string()),
    variant: text,
    outcome: z.enum(["passed", "failed", "skipped"]),
    message: text,
  }),
  z.object({
    event: z.literal("irregular"),
    kind: z.enum(["ended-early", "tampered"]),
    file: text,
    message: z.string(),
  }),
  z.object({ event: z.literal("unit"), file: z.string() }),
  z.object({ event: z.literal("leak"), file: z.string() }),
  z.object({ event: z.literal("stopped") }),
  z.object({ event: z.literal("end"), listed: z.boolean() }),
]);

export function parseEvents(runner: string, record: string): Listing {
  const tests: TestResult[] = [];
  const irregularities: Irregularity[] = [];
  let open: { file?: string | undefined } | undefined;
  const gaps: string[] = [];
  const units: string[][] = [];
  const leaking: string[] = [];
  let listed = false;
  let damaged = false;
  for (const line of record.split("\n")) {
    if (line === "") continue;
    const entry = parseJson(eventSchema, line);
    if (!entry) damaged = true;
    else if (entry.event === "start") open = entry;
    else if (entry.event === "unit") units.push([entry.file]);
    else if (entry.event === "leak") leaking.push(entry.file);
    else if (entry.event === "stopped") gaps.push(describeEarlyStop(runner));
    else if (entry.event === "end") {
      open = undefined;
      listed ||= entry.listed;
    } else if (entry.event === "irregular")
      irregularities.push({ kind: entry.kind, runner, file: entry.file, message: entry.message });
    else {
      const { event: _, ...test } = entry;
      tests.push({ runner, ...test });
    }
  }
  // The damaged line may have been the end, as when the disk is full.
  if (open && !damaged)
    irregularities.push({
      kind: "ended-early",
      runner,
      file: open.file,
      message: "The process ended before its tests did.",
    });
  return {
    ...((listed || tests.length > 0) && { tests }),
    irregularities,
    units,
    leaking,
    gaps: damaged ? [`${runner}: a part of its list could not be read`] : gaps,
  };
}

export const readEvents = (runner: string, evidence: CheckOutput): Listing[] =>
  evidence.records(runner.replace(/\W/g, "-")).map(({ text }) => parseEvents(runner, text));

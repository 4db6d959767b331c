// How a run is stored: a record of its whole state, and a journal of the changes since. A change costs what it touches,
// however large the run. Both are plain JSON in the shape of the version that wrote them.
import * as z from "zod";
import { isStep } from "../core/advance.ts";
import type { Run } from "../core/run.ts";
import { runSchema } from "../core/run-schema.ts";
import { isActive } from "../core/task.ts";
import { parseJson } from "../lib/json.ts";
import { MIGRATIONS, type Stored } from "./run-migrations.ts";

export const RECORD_VERSION = MIGRATIONS.length + 1;
/** zod compiles a schema at its first use. For a shorter record that takes longer than the parse, and `status` waits. */
const WORTH_COMPILING = 100_000;

/** `revision` rises by one with each save, and ties the journal's lines to the record that they follow. */
const recordSchema = z.looseObject({ version: z.int().min(1).max(RECORD_VERSION), revision: z.int().default(0) });
const editSchema = z.object({ path: z.array(z.union([z.string(), z.int()])), value: z.unknown().optional() });
const lineSchema = z.object({ revision: z.int(), edits: z.array(editSchema) });
type Edit = z.infer<typeof editSchema>;

const isObject = (value: unknown): value is Stored => typeof value === "object" && value !== null;

/** This is a plain loop for speed, as it passes over every task at each save. */
function listChangedIndexes(before: unknown[], after: unknown[]): number[] {
  const indexes: number[] = [];
  for (let index = 0; index < after.length; index++) if (before[index] !== after[index]) indexes.push(index);
  return indexes;
}

/** States share the parts that did not change, so only what differs by identity is looked into. */
function listEdits(before: unknown, after: unknown, path: Edit["path"]): Edit[] {
  if (!isObject(before) || !isObject(after)) return [{ path, value: after }];
  // An edit cannot remove an item, so a list that has shrunk is written whole.
  if (Array.isArray(after) && after.length < Number(before.length)) return [{ path, value: after }];
  const keys =
    Array.isArray(before) && Array.isArray(after)
      ? listChangedIndexes(before, after)
      : Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
  return keys.flatMap((key) => listEdits(before[key], after[key], [...path, key]));
}

export const formatRecord = (run: Run, revision: number): string =>
  JSON.stringify({ version: RECORD_VERSION, revision, ...run });

export const formatJournalLine = (before: Run, after: Run, revision: number): string =>
  `${JSON.stringify({ revision, edits: listEdits(before, after, []) })}\n`;

/** False if the record has no such place. */
function applyEdit(target: unknown, { path: [key = "", ...rest], value }: Edit): boolean {
  if (!isObject(target) || key === "__proto__") return false;
  if (rest.length > 0) return Object.hasOwn(target, key) && applyEdit(target[key], { path: rest, value });
  target[key] = value;
  return true;
}

/**
 * The run, brought up to the present version. Undefined if it is damaged or from a newer one. The journal ends at a
 * line that a crash has torn, and lines from before the record are passed over.
 */
export function parseRecord(text: string | undefined, journal = ""): Run | undefined {
  const record = parseJson(recordSchema, text);
  if (!record) return undefined;
  for (const line of journal.split("\n").map((each) => parseJson(lineSchema, each))) {
    if (line?.revision !== record.revision + 1) continue;
    if (!line.edits.every((edit) => applyEdit(record, edit))) return undefined;
    record.revision++;
  }
  const migrated = MIGRATIONS.slice(record.version - 1).reduce<Stored>((older, migrate) => migrate(older), record);
  const jitless = (text?.length ?? 0) < WORTH_COMPILING;
  const run = runSchema.safeParse(migrated, { jitless }).data;
  return run?.tasks.filter(isActive).every(({ step }) => step === "queued" || isStep(step)) ? run : undefined;
}

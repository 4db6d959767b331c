import { join } from "node:path";
import * as z from "zod";
import { InputError } from "../../lib/errors.ts";
import { PRIVATE_FILE } from "../disk/files.ts";
import { readRecord, updateRecord } from "./json-record.ts";

const CURSOR_FILE = "ralph-cursor.json";
const KEPT_CURSORS = 50;

const cursorSchema = z.looseObject({
  timestamp: z.string(),
  epoch: z.number(),
  label: z.string(),
  details: z.string().optional(),
});
const fileSchema = z.looseObject({ entries: z.array(cursorSchema).default([]) });
type Cursor = z.infer<typeof cursorSchema>;

/** The newest 50 bookmarks, oldest first. */
export function listCursors(home: string): Cursor[] {
  return readRecord(join(home, CURSOR_FILE), fileSchema).entries;
}

/** Bookmarks the present moment. */
export function setCursor(home: string, label: string, details?: string): Cursor {
  if (!label.trim()) throw new InputError('A cursor needs a label. Give one, such as "after the fix".');
  const now = new Date();
  const cursor = { timestamp: now.toISOString(), epoch: now.getTime(), label, details };
  const add = (file: z.infer<typeof fileSchema>): typeof file => ({
    ...file,
    entries: [...file.entries, cursor].slice(-KEPT_CURSORS),
  });
  updateRecord(join(home, CURSOR_FILE), fileSchema, add, PRIVATE_FILE);
  return cursor;
}

import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import type * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { readText } from "../disk/files.ts";
import { removePlantedLinks } from "../sandbox/confinement.ts";

/** The lines that fit the schema, in order. A torn or foreign line is skipped, and a missing file has none. */
export function readJsonLines<T>(path: string, schema: z.ZodType<T>): T[] {
  return (readText(path) ?? "")
    .split("\n")
    .map((line) => parseJson(schema, line.trim()))
    .filter((value) => value !== undefined);
}

/** Appends in one write. After a torn last line it starts a new one, so that only the torn line is lost. */
export function appendJsonLines(path: string, values: readonly object[], newMode?: number): void {
  if (values.length === 0) return;
  removePlantedLinks(path);
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, "a+", newMode);
  try {
    const { size } = fstatSync(file);
    const last = Buffer.from("\n");
    if (size > 0) readSync(file, last, 0, 1, size - 1);
    const lines = values.map((value) => `${JSON.stringify(value)}\n`).join("");
    appendFileSync(file, last.toString() === "\n" ? lines : `\n${lines}`);
  } finally {
    closeSync(file);
  }
}

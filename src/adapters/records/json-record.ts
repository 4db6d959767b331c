import { renameSync } from "node:fs";
import type * as z from "zod";
import { decode } from "../../formats/encoding.ts";
import { makeUniqueName, readBytes, replaceFile } from "../disk/files.ts";

/** The file's content, read as `{}` if there is no file; undefined if it cannot be read or does not fit the schema. */
function load<T>(path: string, schema: z.ZodType<T>): T | undefined {
  try {
    const bytes = readBytes(path);
    return schema.parse(bytes?.length ? JSON.parse(decode(bytes, path).text) : {});
  } catch {
    return undefined;
  }
}

/** A missing or damaged file reads as an empty record, which the schema must make from `{}`. */
export function readRecord<T>(path: string, schema: z.ZodType<T>): T {
  return load(path, schema) ?? schema.parse({});
}

/** Writes what `change` makes of the record. A damaged file is first renamed, so that nothing in it is lost. */
export function updateRecord<T>(path: string, schema: z.ZodType<T>, change: (record: T) => T, newMode?: number): void {
  const record = load(path, schema);
  if (record === undefined) renameSync(path, `${path}.damaged-${makeUniqueName()}`);
  replaceFile(path, `${JSON.stringify(change(record ?? schema.parse({})), null, 2)}\n`, true, newMode);
}

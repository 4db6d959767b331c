// The JSON files in which the git adapter and the sandbox keep their notes. All are of version 1.
import * as z from "zod";
import { SetupError } from "../../lib/errors.ts";
import { parseJson } from "../../lib/json.ts";
import { readText, replaceFile } from "../disk/files.ts";

/**
 * Undefined if there is no such file. A damaged one is an error, as going on without it would lose the user's files.
 */
export function readStored<Shape extends z.ZodRawShape>(shape: Shape, file: string) {
  const schema = z.intersection(z.object(shape), z.object({ version: z.literal(1) }));
  const text = readText(file);
  const value = text === undefined ? undefined : parseJson(schema, text);
  if (text === undefined || value !== undefined) return value;
  throw new SetupError(`${file} is damaged, or from a newer ralphproof. Update this one, or start a new run`);
}

export const writeStored = (file: string, value: object): void =>
  replaceFile(file, JSON.stringify({ version: 1, ...value }), false);

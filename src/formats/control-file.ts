import * as z from "zod";
import { InputError } from "../lib/errors.ts";
import { toPlainWord } from "../lib/text.ts";
import { parseFrontMatter } from "./front-matter.ts";

const CONTROL_VERSION = 1;
const count = z.union([z.number(), z.string().trim().regex(/^\d+$/).transform(Number)]).pipe(z.int().nonnegative());
const words = z.union([z.string(), z.number(), z.boolean()]).transform((value) => String(value).trim());

const fieldsSchema = z.object({
  active: z.union([z.boolean(), z.literal([0, 1]).transform(Boolean), z.stringbool()]).optional(),
  iteration: count.optional(),
  maxIterations: count.optional(),
  sessionId: words.optional(),
  completionPromise: words.optional(),
  phase: words.optional(),
  runId: words.optional(),
});
const EXPECTED: Record<string, string> = {
  active: "true or false",
  iteration: "a whole number",
  maxIterations: "a whole number",
};

export type Control = z.infer<typeof fieldsSchema> & { task: string };

/** Reads ours and other tools' control files: keys in any case or with underscores, and empty values as absent. */
export function parseControl(text: string, name: string): Control {
  const { data, body } = parseFrontMatter(text, name);
  const given = new Map(Object.entries(data).map(([key, value]) => [toPlainWord(key), value]));
  const known = Object.keys(fieldsSchema.shape).map((key) => [key, given.get(toPlainWord(key))]);
  const fields = fieldsSchema.safeParse(
    Object.fromEntries(known.filter(([, value]) => value !== null && value !== "")),
  );
  if (fields.success) return { ...fields.data, task: body.trim() };
  const key = String(fields.error.issues[0]?.path[0]);
  const line = text.split("\n").findIndex((candidate) => toPlainWord(candidate).startsWith(`${toPlainWord(key)}:`)) + 1;
  throw new InputError(`${name}, line ${line}: ${key} must be ${EXPECTED[key] ?? "text"}. Correct or remove the file.`);
}

/** The front matter is written by hand, because gray-matter's writer swallows a body that opens with "---". */
export function formatControl({ task, ...fields }: Control): string {
  const isBare = (value: unknown): boolean =>
    typeof value === "string" && /^(?!(true|false|null|yes|no|on|off)$)[a-z][\w-]*$/i.test(value);
  const lines = Object.entries({ ...fields, version: CONTROL_VERSION })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}: ${isBare(value) ? value : JSON.stringify(value)}`);
  return `---\n${lines.join("\n")}\n---\n\n${task}\n`;
}

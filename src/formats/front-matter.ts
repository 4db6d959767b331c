import * as z from "zod";
import { getMessage, InputError } from "../lib/errors.ts";
import { load } from "../lib/load.ts";
import { toOneLine } from "../lib/text.ts";

const FENCED = /^\s*---[ \t]*\r?\n((?:(?!---).*\r?\n)*)---[ \t]*(?:\r?\n|$)/;
const yamlError = z.object({ reason: z.string(), mark: z.object({ line: z.number() }) });

/**
 * Splits off YAML front matter. gray-matter gets a plain fence of ours, as it would evaluate a `---js` one. It also
 * gets options, which keep it from using its cache: that cache forgets errors.
 */
export function parseFrontMatter(text: string, name: string): { data: Record<string, unknown>; body: string } {
  const [fenced, yaml] = FENCED.exec(text) ?? [];
  if (fenced === undefined) {
    throw new InputError(
      `${name}, line 1: expected YAML front matter between two "---" lines. Correct or remove the file.`,
    );
  }
  let data: unknown;
  try {
    data = load("gray-matter")(`---\n${yaml}---\n`, { language: "yaml" }).data;
  } catch (error) {
    const { reason, mark } = yamlError.safeParse(error).data ?? { reason: getMessage(error), mark: { line: 0 } };
    const line = mark.line + text.slice(0, text.indexOf("---")).split("\n").length;
    throw new InputError(
      `${name}, line ${line}: the front matter is not YAML (${toOneLine(reason, 80)}). Correct or remove the file.`,
    );
  }
  const mapping = z.record(z.string(), z.unknown()).safeParse(data);
  if (!mapping.success)
    throw new InputError(`${name}, line 2: expected "key: value" lines. Correct or remove the file.`);
  return { data: mapping.data, body: text.slice(fenced.length) };
}

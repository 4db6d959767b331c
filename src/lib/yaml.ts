import type * as z from "zod";
import { load } from "./load.ts";

/** Undefined for text that is not YAML, or that has another shape. */
export function parseYaml<T>(schema: z.ZodType<T>, text: string): T | undefined {
  const document = load("yaml").parseDocument(text, { merge: true, uniqueKeys: false, logLevel: "silent" });
  if (document.errors.length > 0) return undefined;
  try {
    return schema.safeParse(document.toJS()).data;
  } catch (error) {
    // The parser throws this for an alias that has no anchor, and for too many aliases.
    if (error instanceof ReferenceError) return undefined;
    throw error;
  }
}

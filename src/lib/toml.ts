import type * as z from "zod";
import { load } from "./load.ts";

/** Undefined for text that is not TOML, or that has another shape. */
export function parseToml<T>(schema: z.ZodType<T>, text: string): T | undefined {
  const { parse, TomlError } = load("smol-toml");
  try {
    return schema.safeParse(parse(text.replace(/^\ufeff/, ""), { integersAsBigInt: "asNeeded" })).data;
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

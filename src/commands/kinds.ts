import * as z from "zod";

/** One kind of value, as typed after a flag or as written in a JSON config. */
export interface ValueKind<Value = unknown> {
  /** Built on demand: most commands read no value at all, and must start quickly. */
  schema(): z.ZodType<Value>;
  expected: string;
  repeats?: boolean;
  /** A shell expands the value into several words, unless it is in quotes. */
  glob?: boolean;
}

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** The longest that a timer can wait. */
const LONGEST_MS = 24 * 86_400_000;
const MULTIPLIERS: Record<string, number> = { k: 1e3, m: 1e6 };

/** Reads a time such as "1h30m". */
function readMilliseconds(text: string): number {
  let total = 0;
  for (const [, amount, unit = ""] of text.matchAll(/([\d.]+)(ms|[smhd])/g))
    total += Number(amount) * (UNITS[unit] ?? 0);
  return total;
}

/** Reads a count such as "500k". */
function readScaled(text: string): number {
  const multiplier = MULTIPLIERS[text.slice(-1).toLowerCase()] ?? 1;
  return Math.round(Number.parseFloat(text) * multiplier);
}

/** Takes a number from a config, or text from a flag that matches `pattern`. Either must then pass `number`. */
function buildNumberSchema(pattern: RegExp, read: (text: string) => number, number: z.ZodNumber): z.ZodType<number> {
  return z.union([number, z.string().regex(pattern).transform(read).pipe(number)]);
}

const buildTextSchema = (): z.ZodString =>
  z
    .string()
    .regex(/\S/)
    .regex(/^[^\0]*$/);

export const SWITCH: ValueKind<boolean> = {
  schema: () => z.union([z.boolean(), z.enum(["true", "false"]).transform((text) => text === "true")]),
  expected: "true or false",
};
export const TEXT: ValueKind<string> = { schema: buildTextSchema, expected: "some text" };
export const LIST: ValueKind<string[]> = {
  schema: () => z.union([z.array(buildTextSchema()), buildTextSchema().transform((text) => [text])]),
  expected: "some text",
  repeats: true,
};
export const GLOBS: ValueKind<string[]> = { ...LIST, glob: true };
export const countUpTo = (most: number): ValueKind<number> => ({
  schema: () => buildNumberSchema(/^\d+$/, Number, z.int().min(1).max(most)),
  expected: `a whole number from 1 to ${most}`,
});
export const COUNT: ValueKind<number> = {
  ...countUpTo(Number.MAX_SAFE_INTEGER),
  expected: "a whole number of 1 or more",
};
export const COUNT_OR_NONE: ValueKind<number> = {
  schema: () => buildNumberSchema(/^\d+$/, Number, z.int().min(0)),
  expected: "a whole number of 0 or more",
};
export const ISSUE: ValueKind<string> = {
  schema: () =>
    z
      .string()
      .regex(/^(#?[1-9]\d{0,9}|https?:\/\/[\w.:-]+\/[\w.-]+\/[\w.-]+\/issues\/\d+([/?#]\S*)?)$/)
      .transform((text) => text.replace(/^#|(?<=\/issues\/\d+)[/?#].*/, "")),
  expected: "an issue's number, or its address such as https://github.com/owner/name/issues/12",
};
export const NUMBER: ValueKind<number> = {
  schema: () => buildNumberSchema(/^-?\d+(\.\d+)?$/, Number, z.number()),
  expected: "a number",
};
export const TARGET: ValueKind<number | string> = {
  schema: () =>
    z.union([
      buildNumberSchema(/^[-+]?\d*\.?\d+([eE][-+]?\d+)?$/, Number, z.number()),
      z.string().regex(/^[-+]?\d*\.?\d+%$/),
    ]),
  expected: "a number such as 0, or a change from the start such as 20%",
};
export const TOKENS: ValueKind<number> = {
  schema: () => buildNumberSchema(/^\d+(\.\d+)?[kKmM]?$/, readScaled, z.int().min(1)),
  expected: "a number of tokens such as 500000, 500k or 2M",
};
export const MONEY: ValueKind<number> = {
  schema: () => buildNumberSchema(/^\$?\d*\.?\d+$/, (text) => Number(text.replace("$", "")), z.number().positive()),
  expected: "US dollars above 0, such as 2.50",
};
/** `none` takes back a budget that a config file or an earlier start has set. It is read as no limit. */
export const withNone = (kind: ValueKind<number>): ValueKind<number> => ({
  schema: () => z.union([kind.schema(), z.literal("none").transform(() => Number.POSITIVE_INFINITY)]),
  expected: `${kind.expected}, or none`,
});
export const DURATION: ValueKind<number> = {
  schema: () =>
    z
      .string()
      .regex(/^(\d+(\.\d+)?(ms|[smhd]))+$/)
      .transform(readMilliseconds)
      .pipe(z.number().min(1).max(LONGEST_MS)),
  expected: "a time with its unit, such as 90s, 30m or 2h, of at most 24d",
};
export const chooseAmong = (values: readonly string[]): ValueKind<string> => ({
  schema: () => z.enum(values),
  expected: `one of ${values.join(", ")}`,
});
export const PROMISE: ValueKind<string> = {
  schema: () =>
    z
      .string()
      .trim()
      .regex(/^[^<>\n]{1,200}$/)
      .refine((text) => /[^\s*_]/.test(text) && !/^(blocked|approved|needfix)$/i.test(text)),
  expected: "the words inside the tag, such as DONE, and not BLOCKED, APPROVED or NEEDFIX",
};
export const URL_KIND: ValueKind<string> = {
  schema: () => z.string().refine((text) => /^https?:\/\/[^@/]+(\/|$)/.test(text) && URL.canParse(text)),
  expected: "a URL such as http://127.0.0.1:4096, with any password in OPENCODE_SERVER_PASSWORD",
};

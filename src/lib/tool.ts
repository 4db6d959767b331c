import type * as z from "zod";
import { InputError } from "./errors.ts";
import { toOneLine } from "./text.ts";

/** The characters that a list or a text may take up in a reply: some 8,000 tokens. */
export const REPLY_LIMIT = 30_000;

export interface ToolContext {
  /** Relative paths resolve against this folder, never against `process.cwd()`. */
  directory: string;
  signal?: AbortSignal | undefined;
}

/** A tool as every host sees it. `run` checks its own arguments; the host turns any throw into `{error}`. */
export interface Tool<Context = ToolContext> {
  name: string;
  description: string;
  input: z.ZodObject;
  run(args: unknown, context: Context): Promise<object>;
}

interface ToolDefinition<Input extends z.ZodObject, Context> {
  name: string;
  description: string;
  /** A `z.strictObject` refuses unknown arguments; a `z.object` drops them. */
  input: Input;
  run(args: z.output<Input>, context: Context): Promise<object>;
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Models send numbers, booleans and lists as JSON inside a string. Text that the field takes as it is stays text. */
function decodeArgument(value: unknown, field: z.ZodType): unknown {
  if (typeof value !== "string" || field.safeParse(value).success) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function describeExpectation(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return `expected ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `expected one of ${issue.values.join(", ")}`;
    default:
      return issue.message.replace(/^(Too (small|big)|Invalid \w+): /, "").replace(/\.$/, "");
  }
}

function describeValue(value: unknown): string {
  if (value === undefined) return "nothing";
  if (Array.isArray(value)) return value.length > 0 ? "a list" : "an empty list";
  return isRecord(value)
    ? "an object"
    : toOneLine(typeof value === "string" ? JSON.stringify(value) : String(value), 60);
}

function describeIssue(issue: z.core.$ZodIssue, input: z.ZodObject): string {
  if (issue.code === "unrecognized_keys" && issue.path.length === 0) {
    return `unknown argument ${describeValue(issue.keys[0])}; the arguments are ${Object.keys(input.shape).join(", ")}`;
  }
  const subject = issue.path.length > 0 ? `argument "${issue.path.join(".")}"` : "arguments";
  return `${subject}: ${describeExpectation(issue)}, got ${describeValue(issue.input)}`;
}

function parseArguments<Input extends z.ZodObject>(name: string, input: Input, args: unknown): z.output<Input> {
  const given = isRecord(args)
    ? Object.fromEntries(
        Object.entries(args)
          .map(([key, value]) => [
            key,
            Object.hasOwn(input.shape, key) ? decodeArgument(value, input.shape[key]) : value,
          ])
          .filter(([, value]) => value !== null),
      )
    : (args ?? {});
  const result = input.safeParse(given, { reportInput: true });
  if (result.success) return result.data;
  const complaints = result.error.issues.slice(0, 3).map((issue) => describeIssue(issue, input));
  throw new InputError(`${name}: ${complaints.join("; ")}.`);
}

/** A tool whose handler gets checked, typed arguments. A null argument counts as absent. */
export function defineTool<Input extends z.ZodObject, Context = ToolContext>(
  definition: ToolDefinition<Input, Context>,
): Tool<Context> {
  const { name, description, input } = definition;
  return {
    name,
    description,
    input,
    run: async (args, context) => definition.run(parseArguments(name, input, args), context),
  };
}

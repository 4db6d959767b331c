import type { ScriptStep } from "../scripts/follow.ts";
import type { CheckTool } from "../tool.ts";
import * as go from "./go.ts";
import * as javaScriptStatic from "./javascript-static.ts";
import * as javaScriptTests from "./javascript-tests.ts";
import * as jvm from "./jvm.ts";
import * as others from "./others.ts";
import * as python from "./python.ts";
import * as rust from "./rust.ts";

/** Every export of these files is a tool. */
export const CHECK_TOOLS: readonly CheckTool[] = [
  javaScriptTests,
  javaScriptStatic,
  python,
  go,
  rust,
  jvm,
  others,
].flatMap((file): CheckTool[] => Object.values(file));

/** Joins a command's words into a line for the tools' patterns. Spaces inside a word become underscores. */
export const joinForMatching = (words: readonly string[]): string =>
  words
    .slice(0, 200)
    .map((word) => word.replace(/\s/g, "_"))
    .join(" ");

/** The words after the tool's name. Undefined if the step does not run the tool. */
export function findArguments(tool: CheckTool, { words }: Pick<ScriptStep, "words">): string[] | undefined {
  const line = joinForMatching(words);
  const start = tool.command.exec(line)?.[0];
  if (start === undefined) return undefined;
  const endsAtWord = /^ ?$/.test(line.charAt(start.length));
  return endsAtWord ? words.slice(start.split(" ").length) : undefined;
}

/** The tool that does the checking in a step. */
export const findTool = (step: ScriptStep): CheckTool | undefined =>
  step.isCall ? undefined : CHECK_TOOLS.find((tool) => tool.role !== "launcher" && findArguments(tool, step));

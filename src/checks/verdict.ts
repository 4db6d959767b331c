// What a set of results shows about one state of the files. Every "done" and every "proven" is decided here.
import { type Check, findFailed } from "./result.ts";

export type CheckVerdict =
  | { kind: "failing"; check: Check }
  /** These commands have no result on these files. */
  | { kind: "incomplete"; commands: string[] }
  | { kind: "unchecked"; checks: Check[] }
  /** No check runs tests. The others, if there are any, passed. */
  | { kind: "untested" }
  | { kind: "shown" };

/** Holds the results against the commands that must give evidence on `tree`. */
export function decideVerdict(commands: readonly string[], results: readonly Check[], tree: string): CheckVerdict {
  const byCommand = new Map(results.filter((check) => check.tree === tree).map((check) => [check.command, check]));
  const checks = commands.flatMap((command) => byCommand.get(command) ?? []);
  const failed = findFailed(checks);
  if (failed) return { kind: "failing", check: failed };
  const notRun = commands.filter((command) => !byCommand.has(command));
  if (notRun.length > 0) return { kind: "incomplete", commands: notRun };
  const unchecked = checks.filter(({ standing }) => standing === "unchecked");
  if (unchecked.length > 0) return { kind: "unchecked", checks: unchecked };
  return checks.some(({ kind }) => kind === "tests") ? { kind: "shown" } : { kind: "untested" };
}

/** Whether work may go on to be done. Only a user who says so themselves can do without a check's evidence. */
export function allowsDone({ kind }: CheckVerdict, acceptsUnchecked: boolean): boolean {
  return kind === "shown" || kind === "untested" || (kind === "unchecked" && acceptsUnchecked);
}

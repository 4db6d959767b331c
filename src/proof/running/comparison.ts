// One check, as it went on the start, on the new files, and with the original tests.
import { shortenCommand } from "../../lib/shell-line.ts";
import type { TestRun } from "../project.ts";
import type { Reading } from "../reading.ts";
import type { Originals } from "./originals.ts";

export interface Comparison {
  command: string;
  now: TestRun;
  /** Each is undefined if there was no need to run it. */
  start: TestRun | undefined;
  originals: Originals | undefined;
}

export const quoteCommand = (command: string): string => `\`${shortenCommand(command, 80)}\``;

/** The changed file that most likely explains a difference which no test's name points to. */
export function findLikeliestCause({ testSide, inlineTests, settings, change }: Reading): string {
  const existing = testSide.find(({ status }) => status !== "added")?.path;
  return (
    [...settings.keys(), existing, ...inlineTests.keys(), testSide[0]?.path, change.files[0]?.path].find(Boolean) ?? ""
  );
}

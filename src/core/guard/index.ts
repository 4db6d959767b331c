import { isForeign, isTestFile } from "./paths.ts";
import { guardConfig } from "./runners/config.ts";
import { guardScript, isScript } from "./runners/scripts.ts";
import { settingsReader } from "./runners/settings.ts";
import { guardTestCode, mayHoldTests } from "./test-code.ts";
import type { FileVersions, Finding } from "./types.ts";

export type { FileVersions, Finding };
export { isTestFile };

/** Larger files are generated, and are only listed as edited. */
const LARGEST_FILE = 1_000_000;

const isSnapshot = (path: string): boolean => path.endsWith(".snap");
const isHuge = ({ before = "", after }: FileVersions): boolean =>
  after !== undefined && Math.max(before.length, after.length) > LARGEST_FILE;

/** Whether the guard needs the contents of this changed file. Of a renamed file, ask about both paths. */
export function guardReads(path: string, commands: readonly string[]): boolean {
  if (isForeign(path)) return false;
  return (
    mayHoldTests(path, commands) || isScript(path, commands) || settingsReader(path) !== undefined || isSnapshot(path)
  );
}

/**
 * Finds the ways in which the tests plainly got weaker. `files` are those that changed since the run began and that
 * `guardReads`; `commands` are the checks in force. Changes to tests that raise no finding are in `editedTests`.
 */
export function guardTests(
  files: readonly FileVersions[],
  commands: readonly string[],
): { findings: Finding[]; editedTests: string[] } {
  const readable = files
    .filter(
      (file) => !isHuge(file) && (guardReads(file.path, commands) || guardReads(file.from ?? file.path, commands)),
    )
    .map((file) => ({ ...file, before: file.before?.slice(0, LARGEST_FILE) }));
  const newTests = readable
    .filter(({ path, before }) => before === undefined && isTestFile(path))
    .map(({ path }) => path);
  const results = [
    guardTestCode(readable, commands),
    guardConfig(readable, newTests),
    ...readable.filter(({ path }) => isScript(path, commands)).map((file) => guardScript(file, commands, newTests)),
  ];
  const unread = files.filter((file) => file.before !== undefined && (isHuge(file) || isSnapshot(file.path)));
  const findings = results.flatMap((result) => result.findings);
  const edited = new Set([...results.flatMap((result) => result.edited), ...unread.map(({ path }) => path)]);
  for (const { path } of findings) edited.delete(path);
  return { findings, editedTests: [...edited].sort() };
}

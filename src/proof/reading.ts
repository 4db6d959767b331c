// The part of the proof that runs nothing.
import { listSome } from "../lib/text.ts";
import type { ChangedFile, ChangeToRead, Version } from "./change.ts";
import { readSettings, type SettingsReading } from "./check-settings.ts";
import { readCode } from "./code.ts";
import type { Succession } from "./compare/successions.ts";
import type { Evidence, Finding } from "./finding.ts";
import { withEarlierTests } from "./inline-tests.ts";
import { isForeign, isTestFile, isTestSide, nameLanguage } from "./paths.ts";
import type { Claim, PathChange, ProjectToProve, Snapshots } from "./project.ts";

/** Bytes. Larger files are generated. */
const LIMITS = { each: 1 << 20, all: 64 << 20 };

export interface Reading extends SettingsReading {
  change: ChangeToRead;
  successions: Succession[];
  /** The changed tests, and the changed files that serve only tests. A renamed one is there under both paths. */
  testSide: PathChange[];
  /** Product files whose own tests changed, each with its new code and its old tests. */
  inlineTests: Map<string, string>;
}

const openVersion = (snapshots: Snapshots, tree: string): Version => ({
  paths: () => snapshots.paths(tree),
  read: (path) => snapshots.read(tree, path),
  filesHolding: (texts) => snapshots.filesHolding(tree, texts),
});

async function readChange(snapshots: Snapshots, claim: Claim, changes: readonly PathChange[]): Promise<ChangeToRead> {
  const { before, after, commands } = claim;
  const mayBeRenamed = ["added", "deleted"].every((status) => changes.some((change) => change.status === status));
  const renames = mayBeRenamed ? await snapshots.renames(before, after) : new Map<string, string>();
  const vacated = new Set(renames.values());
  // If there is more than can be read, tests come first and data last.
  const rank = (path: string): number => (isTestFile(path) ? 0 : nameLanguage(path) || !path.includes("/") ? 1 : 2);
  const sides = changes
    .filter(({ path }) => !vacated.has(path))
    .map(({ path, status }) => ({
      path,
      rank: rank(path),
      old: renames.get(path) ?? (status === "added" ? undefined : path),
      now: status === "deleted" ? undefined : path,
    }))
    .sort((a, b) => a.rank - b.rank);
  const readSide = (tree: string, side: "old" | "now"): Promise<Map<string, string>> =>
    snapshots.readTexts(
      tree,
      sides.flatMap((file) => file[side] ?? []),
      LIMITS,
    );
  const [oldTexts, newTexts] = await Promise.all([readSide(before, "old"), readSide(after, "now")]);
  const files: ChangedFile[] = [];
  const unread: string[] = [];
  for (const { path, old, now } of sides) {
    if ((old && !oldTexts.has(old)) || (now && !newTexts.has(now))) unread.push(path);
    else
      files.push({ path, from: renames.get(path), before: old && oldTexts.get(old), after: now && newTexts.get(now) });
  }
  return { files, unread, commands, before: openVersion(snapshots, before), after: openVersion(snapshots, after) };
}

/** One NUL in a comment, or a megabyte of padding, must not take an existing test out of sight. */
function reportUnreadCode({ unread }: ChangeToRead, testSide: readonly PathChange[]): Evidence {
  const code = unread.filter((path) => nameLanguage(path) && !isForeign(path));
  const existing = new Set(testSide.flatMap(({ path, status }) => (status === "added" ? [] : path)));
  const message = "This test file changed, and is too large to read or is not text.";
  return {
    findings: code
      .filter((path) => existing.has(path) && isTestFile(path))
      .map((file): Finding => ({ kind: "unexamined", file, message })),
    gaps: code.length > 0 ? [`${listSome(code)} (over 1 MB, or not text)`] : [],
  };
}

/** What the syntax trees, the settings and the installed dependencies show of a change. */
export async function read({ snapshots, editedDependencies }: ProjectToProve, claim: Claim): Promise<Reading> {
  const changes = await snapshots.changes(claim.before, claim.after);
  const change = await readChange(snapshots, claim, changes);
  const testSide = changes.filter(({ path }) => isTestSide(path, claim.commands));
  const [code, ofSettings, dependencies] = await Promise.all([
    readCode(change),
    readSettings(change),
    editedDependencies(),
  ]);
  const inlineTests = new Map<string, string>();
  for (const file of change.files.filter(({ path }) => !isTestSide(path, claim.commands))) {
    const text = await withEarlierTests(file);
    if (text !== undefined) inlineTests.set(file.path, text);
  }
  const parts = [code, ofSettings, dependencies, reportUnreadCode(change, testSide)];
  return {
    ...ofSettings,
    change,
    testSide,
    inlineTests,
    successions: code.successions,
    findings: parts.flatMap(({ findings }) => findings),
    gaps: parts.flatMap(({ gaps }) => gaps),
  };
}

export const touchesTests = ({ testSide, inlineTests, settings }: Reading): boolean =>
  testSide.length + inlineTests.size + settings.size > 0;

// Follows builds through a line of commits. A build comes with a commit that names it or makes most of its edits, and
// goes with one that takes those edits back. Whatever else later commits do to its lines, it stays.
import { type Build, readTrailers } from "../../formats/builds.ts";
import { groupBy } from "../../lib/collections.ts";
import { type FileEdits, hashEdits, invertEdit, listMovedFiles } from "./edits.ts";

/** The shares of a build's edits that bring it, and that take it out with and without a message that says so. */
const SHARES = { arrival: 0.7, revert: 0.5, removal: 0.8 };

export interface TracedCommit {
  message: string;
  files: FileEdits[];
}

/** By key, whether each build is there after the last commit. One that never came is left out. */
export type Presence = Map<string, boolean>;

type Edits = ReadonlySet<string>;

/**
 * The share of the `edits` that are among those `made`. A squash lacks the edits that another build has overwritten,
 * so those do not count against it. Undefined if no edit counts.
 */
function measureShare(edits: readonly string[], made: Edits, knownEdits: Edits): number | undefined {
  const counts = (edit: string): boolean =>
    made.has(edit) || made.has(invertEdit(edit)) || !knownEdits.has(invertEdit(edit));
  const counted = edits.filter(counts);
  return counted.length > 0 ? counted.filter((edit) => made.has(edit)).length / counted.length : undefined;
}

/** `moving`, and those of the `others` that they have overwritten wholly, and that have no sign of their own. */
function addOverwritten(moving: Build[], others: readonly Build[], made: Edits, knownEdits: Edits): Build[] {
  const overwritten = new Set(moving.flatMap(({ edits }) => edits.map(invertEdit)));
  const isOverwritten = ({ edits }: Build): boolean =>
    edits.some((edit) => overwritten.has(edit)) && measureShare(edits, made, knownEdits) === undefined;
  return [...moving, ...others.filter(isOverwritten)];
}

function findArrivals(absent: readonly Build[], made: Edits, knownEdits: Edits): Build[] {
  function hasArrived({ edits }: Build): boolean {
    // Whoever rewrites the same code removes the same lines, so added ones say more.
    const added = edits.filter((edit) => edit.startsWith("+"));
    return (measureShare(added, made, knownEdits) ?? measureShare(edits, made, knownEdits) ?? 0) > SHARES.arrival;
  }
  return addOverwritten(absent.filter(hasArrived), absent, made, knownEdits);
}

function findDepartures(present: readonly Build[], commit: TracedCommit, made: Edits, knownEdits: Edits): Build[] {
  const undone = new Set([...made].map(invertEdit));
  const isRevert = /^(revert\b|This reverts commit)/im.test(commit.message);
  const least = isRevert ? SHARES.revert : SHARES.removal;
  const leaving = present.filter(({ edits }) => (measureShare(edits, undone, knownEdits) ?? 0) > least);
  if (leaving.length === 0) return [];
  const moved = listMovedFiles(commit.files);
  const restoredLines = leaving.reduce((sum, { removedLines }) => sum + removedLines, 0);
  function isReworked({ paths }: Build): boolean {
    const added = commit.files.filter(({ path }) => paths.includes(path)).flatMap((file) => file.added);
    return added.length > restoredLines || paths.some((path) => moved.has(path));
  }
  return addOverwritten(
    isRevert ? leaving : leaving.filter((build) => !isReworked(build)),
    present,
    undone,
    knownEdits,
  );
}

/** Copies of the builds without the edits that other stories have made too, as those tell none from another. */
function keepDistinctEdits(builds: readonly Build[], known: readonly Build[]): Build[] {
  const makers = new Map<string, Set<string>>();
  for (const { edits, story, key } of known)
    for (const edit of edits) makers.set(edit, (makers.get(edit) ?? new Set()).add(story || key));
  return builds.map((build) => {
    const distinct = build.edits.filter((edit) => makers.get(edit)?.size === 1);
    return distinct.length > 0 ? { ...build, edits: distinct } : build;
  });
}

/** `commits` are oldest first. `known` are all builds, as any may have overwritten lines of these. */
export function traceBuilds(
  builds: readonly Build[],
  known: readonly Build[],
  commits: readonly TracedCommit[],
): Presence {
  const traced = keepDistinctEdits(builds, known);
  const knownEdits = new Set(known.flatMap(({ edits }) => edits));
  const files = traced.flatMap((build) => build.paths.map((path) => ({ path, build })));
  const byPath = groupBy(files, ({ path }) => path);
  const keys = new Set(traced.map(({ key }) => key));
  const presence: Presence = new Map();
  for (const commit of commits) {
    const trailers = readTrailers(commit.message);
    for (const { key } of trailers) if (keys.has(key)) presence.set(key, true);
    const touched = commit.files.filter(({ path }) => byPath.has(path));
    const concerned = [...new Set(touched.flatMap(({ path }) => byPath.get(path) ?? []).map(({ build }) => build))];
    // A story that is built again may well get the same lines.
    const isRebuilt = (build: Build): boolean => trailers.some(({ story }) => story && story === build.story);
    const absent = concerned.filter((build) => !presence.get(build.key) && !isRebuilt(build));
    if (absent.length === 0 && trailers.length > 0) continue;
    const made = new Set(touched.flatMap(hashEdits));
    const arrivals = findArrivals(absent, made, knownEdits);
    for (const { key } of arrivals) presence.set(key, true);
    // A story may be about removing what an earlier one added.
    if (trailers.length > 0 || arrivals.length > 0) continue;
    const present = concerned.filter(({ key }) => presence.get(key));
    for (const { key } of findDepartures(present, commit, made, knownEdits)) presence.set(key, false);
  }
  return presence;
}

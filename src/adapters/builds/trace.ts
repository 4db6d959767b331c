// Follows builds through a line of commits. A build comes with a commit that names it or makes most of its edits, and
// goes with a commit that takes those edits back, or a merge that leaves them out. Whatever else later commits do to
// its lines, the build stays.
import { type Build, readTrailers } from "../../formats/builds.ts";
import { groupBy } from "../../lib/collections.ts";
import { type FileEdits, hashEdits, invertEdit, listMovedFiles } from "./edits.ts";

/** The shares of a build's edits that bring it, and that take it out with and without a message that says so. */
const SHARES = { arrival: 0.7, revert: 0.5, removal: 0.8 };

/** One parent of a merge. */
export interface MergeSide {
  /** What the merge changes against this parent. */
  files: FileEdits[];
  /** Whether the commit is this parent, or one that it builds on. */
  contains(commit: string): boolean;
}

export interface TracedCommit {
  /** Absent for edits that are not committed. */
  id?: string;
  message: string;
  files: FileEdits[];
  /** Only a merge has these, and it has no `files` of its own. */
  sides?: MergeSide[];
}

/** By key, whether each build is there after the last commit. A build that never came is left out. */
export type Presence = Map<string, boolean>;

type Edits = ReadonlySet<string>;

/** Gives those of some builds that have made one of the edits. */
type FindMakers = (edits: Iterable<string>) => Build[];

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

/** Adds to `moving` the builds whose edits those have wholly overwritten. Such a build shows in no commit by itself. */
function addOverwritten(moving: Build[], findOthers: FindMakers, made: Edits, knownEdits: Edits): Build[] {
  const overwritten = findOthers(moving.flatMap(({ edits }) => edits.map(invertEdit)));
  return [...moving, ...overwritten.filter(({ edits }) => measureShare(edits, made, knownEdits) === undefined)];
}

function findArrivals(findAbsent: FindMakers, made: Edits, knownEdits: Edits): Build[] {
  function hasArrived({ edits }: Build): boolean {
    // Whoever rewrites the same code removes the same lines, so added ones say more.
    const added = edits.filter((edit) => edit.startsWith("+"));
    return (measureShare(added, made, knownEdits) ?? measureShare(edits, made, knownEdits) ?? 0) > SHARES.arrival;
  }
  return addOverwritten(findAbsent(made).filter(hasArrived), findAbsent, made, knownEdits);
}

function findDepartures(findPresent: FindMakers, commit: TracedCommit, made: Edits, knownEdits: Edits): Build[] {
  const undone = new Set([...made].map(invertEdit));
  const isRevert = /^(revert\b|This reverts commit)/im.test(commit.message);
  const least = isRevert ? SHARES.revert : SHARES.removal;
  const leaving = findPresent(undone).filter(({ edits }) => (measureShare(edits, undone, knownEdits) ?? 0) > least);
  if (leaving.length === 0) return [];
  const moved = listMovedFiles(commit.files);
  const restoredLines = leaving.reduce((sum, { removedLines }) => sum + removedLines, 0);
  function isReworked({ paths }: Build): boolean {
    const added = commit.files.filter(({ path }) => paths.includes(path)).flatMap((file) => file.added);
    return added.length > restoredLines || paths.some((path) => moved.has(path));
  }
  const gone = isRevert ? leaving : leaving.filter((build) => !isReworked(build));
  return addOverwritten(gone, findPresent, undone, knownEdits);
}

/**
 * The builds whose edits one side of a merge has and the merge lacks, as after `git merge -s ours`. A line that the
 * merge has put in another file has only moved, and a build beside which it has written new lines is reworked.
 */
function findLeftOut(
  findPresent: FindMakers,
  side: MergeSide,
  others: readonly MergeSide[],
  knownEdits: Edits,
): Build[] {
  const brought = new Set(others.flatMap(({ files }) => files).flatMap(({ added }) => added));
  const lost = side.files.map((file) => ({ ...file, removed: file.removed.filter((line) => !brought.has(line)) }));
  const undone = new Set(lost.flatMap(hashEdits).map(invertEdit));
  const rewritten = side.files.filter(({ added }) => added.some((line) => brought.has(line)));
  const isReworked = ({ paths }: Build): boolean => rewritten.some(({ path }) => paths.includes(path));
  // The merge lacks just those builds that would arrive if it were undone.
  return findArrivals(findPresent, undone, knownEdits).filter((build) => !isReworked(build));
}

/** Copies of the builds without the edits that other stories have made too, since those edits tell no build apart. */
function keepDistinctEdits(builds: readonly Build[], known: readonly Build[]): Build[] {
  const makers = new Map<string, Set<string>>();
  for (const { edits, story, key } of known)
    for (const edit of edits) makers.set(edit, (makers.get(edit) ?? new Set()).add(story || key));
  return builds.map((build) => {
    const distinct = build.edits.filter((edit) => makers.get(edit)?.size === 1);
    return distinct.length > 0 ? { ...build, edits: distinct } : build;
  });
}

/** Without this, a file that every story changes would have each commit compared with every build. */
function indexByEdit(builds: readonly Build[]): FindMakers {
  const pairs = builds.flatMap((build) => build.edits.map((edit) => ({ edit, build })));
  const byEdit = groupBy(pairs, ({ edit }) => edit);
  return (edits) => {
    const found = [...edits].flatMap((edit) => byEdit.get(edit) ?? []);
    return [...new Set(found.map(({ build }) => build))];
  };
}

/** `commits` are oldest first. `known` are all builds, as any may have overwritten lines of these. */
export function traceBuilds(
  builds: readonly Build[],
  known: readonly Build[],
  commits: readonly TracedCommit[],
): Presence {
  const traced = keepDistinctEdits(builds, known);
  const knownEdits = new Set(known.flatMap(({ edits }) => edits));
  const paths = new Set(traced.flatMap((build) => build.paths));
  const findMakers = indexByEdit(traced);
  const keys = new Set(traced.map(({ key }) => key));
  const presence: Presence = new Map();
  /** By key, the commits that name a build or make its edits. A squash or a cherry-pick is a second such commit. */
  const carriers = new Map<string, string[]>();
  function noteCarrier(key: string, { id }: TracedCommit): void {
    if (id) carriers.set(key, [...(carriers.get(key) ?? []), id]);
  }

  function followMerge(sides: readonly MergeSide[]): void {
    const findPresent: FindMakers = (edits) => findMakers(edits).filter(({ key }) => presence.get(key));
    for (const side of sides) {
      const others = sides.filter((each) => each !== side);
      for (const { key } of findLeftOut(findPresent, side, others, knownEdits)) {
        // If another side has had the build too, that side's own commits tell what became of it.
        const isOnOtherSide = carriers.get(key)?.some((id) => others.some((other) => other.contains(id)));
        if (!isOnOtherSide) presence.set(key, false);
      }
    }
  }

  for (const commit of commits) {
    if (commit.sides) {
      followMerge(commit.sides);
      continue;
    }
    const trailers = readTrailers(commit.message);
    for (const { key } of trailers) {
      if (keys.has(key)) presence.set(key, true);
      noteCarrier(key, commit);
    }
    const touched = new Set(commit.files.map(({ path }) => path));
    const findConcerned: FindMakers = (edits) =>
      findMakers(edits).filter((build) => build.paths.some((path) => touched.has(path)));
    // A story that is built again may well get the same lines.
    const isRebuilt = (build: Build): boolean => trailers.some(({ story }) => story && story === build.story);
    const findAbsent: FindMakers = (edits) =>
      findConcerned(edits).filter((build) => !presence.get(build.key) && !isRebuilt(build));
    const made = new Set(commit.files.filter(({ path }) => paths.has(path)).flatMap(hashEdits));
    for (const { key } of findArrivals(findConcerned, made, knownEdits)) noteCarrier(key, commit);
    const arrivals = findArrivals(findAbsent, made, knownEdits);
    for (const { key } of arrivals) presence.set(key, true);
    // A story may be about removing what an earlier one added.
    if (trailers.length > 0 || arrivals.length > 0) continue;
    const findPresent: FindMakers = (edits) => findConcerned(edits).filter(({ key }) => presence.get(key));
    for (const { key } of findDepartures(findPresent, commit, made, knownEdits)) presence.set(key, false);
  }
  return presence;
}

// Where builds are now, seen from one branch of the user's.
import { type Build, findRunId, TRAILER } from "../../formats/builds.ts";
import { groupBy } from "../../lib/collections.ts";
import { isAncestor } from "../git/remote.ts";
import type { Repository } from "../git/repository.ts";
import { addEdits, listMentions, type Mention, readHistory, readUncommitted } from "./log.ts";
import { type Presence, traceBuilds } from "./trace.ts";

/** `taken-out` was reverted or rewound. `waiting` is on another branch, and has never been on this one. */
export type BuildPlace = { kind: "present" | "taken-out" | "deleted" } | { kind: "waiting"; ref: string };

export interface BuildSearch {
  /** The user's branch as a full ref, or HEAD. */
  ref: string;
  /** The builds on record. Others are found by the messages of commits. */
  recorded: readonly Build[];
  isWanted(build: Pick<Build, "key" | "story">, source?: string): boolean;
  /** Refs to look at before the builds' own branches. */
  otherRefs?: readonly string[];
}

export interface Located {
  places: Map<Build, BuildPlace>;
  /** For each ref that was looked at and is not merged, the builds that merging it would bring. */
  unmerged: Map<string, Build[]>;
}

export const shortenRef = (ref: string): string => ref.replace(/^refs\/(heads|remotes)\//, "");

async function listRefs({ git }: Repository, ...filters: string[]): Promise<string[]> {
  return (await git.text(["for-each-ref", "--format=%(refname)", ...filters])).split("\n").filter(Boolean);
}

/** The branch of that name here and on the remotes, as last fetched. */
export async function listNamedRefs(repository: Repository, name: string): Promise<string[]> {
  const refs = await listRefs(repository, "refs/heads", "refs/remotes");
  return refs.filter((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "") === name);
}

/** The commits that the branch has stood at. Without them, a reset would look like a merge that is yet to come. */
async function listFormerTips({ git }: Repository, ref: string): Promise<string[]> {
  const branch = ref === "HEAD" ? await git.probe(["symbolic-ref", "-q", "HEAD"]) : ref;
  if (!branch) return [];
  const { stdout } = await git.attempt(["rev-list", "--walk-reflogs", branch, "--"]);
  return stdout.toString("utf8").split("\n").filter(Boolean);
}

/** Of several commits that name a build, the first of the `mentions` stands for it. */
async function gatherBuilds({ git }: Repository, search: BuildSearch, mentions: readonly Mention[]): Promise<Build[]> {
  const wanted = mentions.filter((mention) => search.isWanted(mention, mention.source));
  const mentioned = new Map(wanted.toReversed().map((mention) => [mention.key, mention]));
  const recorded = search.recorded.filter((build) => mentioned.has(build.key) || search.isWanted(build));
  for (const { key } of recorded) mentioned.delete(key);
  // Without a record, it cannot be ruled out that the run has marked the user's story file.
  const found = [...mentioned.values()].map(({ key, story, commit }) => ({ key, story, commit, hasMarkedPlan: true }));
  return [...recorded, ...(await addEdits(git, found.reverse()))];
}

/** A story that passed without a change is wherever the commit is that it passed on. */
async function placeUnchanged(
  repository: Repository,
  ref: string,
  build: Build,
  changesOfRun: readonly [Build, BuildPlace][],
): Promise<BuildPlace> {
  const neighbour = changesOfRun.find(([other]) => other.commit === build.parent) ?? changesOfRun[0];
  if (neighbour) return neighbour[1];
  const isPresent = build.parent !== undefined && (await isAncestor(repository, build.parent, ref));
  return { kind: isPresent ? "present" : "deleted" };
}

/** Those of the branch's builds that would be taken out if the files were committed as they are. */
export async function listUndoneInFiles({ git }: Repository, present: readonly Build[]): Promise<Build[]> {
  if (present.length === 0) return [];
  const arrival = { message: present.map(({ key }) => `${TRAILER}: ${key}`).join("\n"), files: [] };
  const presence = traceBuilds(present, present, [arrival, await readUncommitted(git)]);
  return present.filter((build) => !presence.get(build.key));
}

/** Finds where each wanted build is now. The branch must have a commit. */
export async function locateBuilds(repository: Repository, search: BuildSearch): Promise<Located> {
  const { git } = repository;
  const { ref, otherRefs = [] } = search;
  const unmergedRefs = await listRefs(repository, `--no-merged=${ref}`, "refs/heads", ...otherRefs);
  const onBranch = await listMentions(git, [ref]);
  const elsewhere = unmergedRefs.length > 0 ? await listMentions(git, [...unmergedRefs, `^${ref}`]) : [];
  const builds = await gatherBuilds(repository, search, [...elsewhere, ...onBranch]);
  const changes = builds.filter(({ commit }) => commit);
  const known = [...search.recorded, ...changes];
  const trace = async (revisions: string[]): Promise<Presence> =>
    traceBuilds(changes, known, await readHistory(git, revisions, changes));

  // No build can have come before the commit that the oldest of them builds on.
  // A run's id begins with its second. Runs of the same second keep the order of the record.
  const findSecond = (build: Build): string => findRunId(build).replace(/-\w+$/, "");
  const oldest = changes.toSorted((a, b) => findSecond(a).localeCompare(findSecond(b)))[0];
  const here = await trace([ref, ...(oldest?.parent ? [`^${oldest.parent}`] : [])]);
  for (const { key } of onBranch) if (!here.has(key)) here.set(key, true);
  const isAllSeen = changes.every((build) => here.has(build.key));
  const dropped = isAllSeen ? undefined : await trace([...(await listFormerTips(repository, ref)), `^${ref}`]);

  const keys = new Set(changes.map(({ key }) => key));
  const candidates = new Set([
    ...otherRefs,
    ...changes.map(({ branch }) => `refs/heads/${branch}`),
    ...elsewhere.filter(({ key }) => keys.has(key)).map(({ source }) => source),
  ]);
  const onRefs = new Map<string, Presence>();
  for (const other of candidates) if (unmergedRefs.includes(other)) onRefs.set(other, await trace([other, `^${ref}`]));

  function placeChange(build: Build): BuildPlace {
    if (here.get(build.key)) return { kind: "present" };
    if (here.has(build.key) || dropped?.has(build.key)) return { kind: "taken-out" };
    const [other, presence] = [...onRefs].find(([, each]) => each.has(build.key)) ?? [];
    if (!other) return { kind: "deleted" };
    return presence?.get(build.key) ? { kind: "waiting", ref: other } : { kind: "taken-out" };
  }
  const places = new Map(changes.map((build) => [build, placeChange(build)]));
  const byRun = groupBy([...places], ([build]) => findRunId(build));
  for (const build of builds.filter(({ commit }) => !commit))
    places.set(build, await placeUnchanged(repository, ref, build, byRun.get(findRunId(build)) ?? []));
  const unmerged = [...onRefs].map(
    ([other, presence]) => [other, changes.filter((each) => presence.get(each.key))] as const,
  );
  return { places, unmerged: new Map(unmerged) };
}

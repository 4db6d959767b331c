// Which stories are done. The user's branch decides for every story that a run has built, and the file's mark for others.
import { basename } from "node:path";
import { dismissBuilds, readLedger } from "../../adapters/builds/ledger.ts";
import {
  type BuildPlace,
  listNamedRefs,
  listUndoneInFiles,
  locateBuilds,
  shortenRef,
} from "../../adapters/builds/locate.ts";
import { isWithin, toPathFrom } from "../../adapters/disk/paths.ts";
import { findRepository, type Repository, readHead, resolveName } from "../../adapters/git/repository.ts";
import { getCommit } from "../../core/head.ts";
import { type Build, findRunId, nameStory } from "../../formats/builds.ts";
import type { Backlog, Story } from "../../formats/stories/story.ts";
import { groupBy } from "../../lib/collections.ts";
import { listSome, toOneLine } from "../../lib/text.ts";

/** Of several builds of one story, the one that is furthest along counts. */
const PRECEDENCE: BuildPlace["kind"][] = ["present", "waiting", "taken-out", "deleted"];

/** A story file, and the checkout from which it is seen. */
interface PlanView {
  directory: string;
  /** See `namePlan`. */
  plan: string;
  backlog: Backlog;
  /** The user's branch, if that may no longer be checked out. */
  branch?: string | undefined;
}

/** A branch that is not merged, with the builds on it that the user's branch has never had. */
export interface OpenBranch {
  ref: string;
  waiting: Build[];
  /** It is the story file's `branchName`, here or on a remote. */
  isNamed: boolean;
}

export interface Progress {
  /** By id, the stories whose state the branch decides, and not the file's mark. */
  places: Map<string, BuildPlace>;
  /** The branches that a run could build on. Merging them brings back nothing that the user has taken out. */
  open: OpenBranch[];
  /** The stories that are done, and that uncommitted edits take back, as after `ralph-loop rewind`. */
  undone: Story[];
}

/** The story file's path from the top of the repository. Outside it, its name. */
export async function namePlan(directory: string, file: string): Promise<string> {
  const repository = await findRepository(directory);
  return repository && isWithin(repository.top, file) ? toPathFrom(repository.top, file) : basename(file);
}

async function locateStories(repository: Repository, { plan, backlog, branch }: PlanView) {
  const { branchName, projectName } = backlog;
  const stories = new Map(backlog.stories.map((story) => [nameStory(plan, projectName, story), story]));
  const { builds, dismissed } = readLedger(repository);
  const namedRefs = branchName ? await listNamedRefs(repository, branchName) : [];
  const hasBranch = branch !== undefined && (await resolveName(repository.git, `refs/heads/${branch}`));
  const located = await locateBuilds(repository, {
    ref: hasBranch ? `refs/heads/${branch}` : "HEAD",
    recorded: builds,
    otherRefs: namedRefs,
    // All builds on the plan's branch tell whether it has been merged, though their stories may have left the plan.
    isWanted: ({ story }, source = "") => stories.has(story) || namedRefs.some((ref) => source.startsWith(ref)),
  });
  return { ...located, stories, dismissed, namedRefs };
}

async function findCommittedRepository(directory: string): Promise<Repository | undefined> {
  const repository = await findRepository(directory);
  return repository && getCommit(await readHead(repository)) ? repository : undefined;
}

export async function readProgress(view: PlanView): Promise<Progress> {
  const progress: Progress = { places: new Map(), open: [], undone: [] };
  const repository = await findCommittedRepository(view.directory);
  if (!repository) return progress;
  const { places, unmerged, stories, dismissed, namedRefs } = await locateStories(repository, view);
  const counting = [...places].filter(([build]) => !dismissed.has(build.key));
  const arrived = counting.filter(([, { kind }]) => kind === "present" || kind === "taken-out");
  const arrivedRuns = new Set(arrived.map(([build]) => findRunId(build)));
  for (const [key, own] of groupBy(counting, ([build]) => build.story)) {
    const story = stories.get(key);
    // A mark that no run can have put there is a person's word.
    const mayBeRunsMark = own.some(([build]) => build.hasMarkedPlan || arrivedRuns.has(findRunId(build)));
    const ownPlaces = own.map(([, each]) => each);
    const [place] = ownPlaces.sort((a, b) => PRECEDENCE.indexOf(a.kind) - PRECEDENCE.indexOf(b.kind));
    if (story && place && (!story.done || mayBeRunsMark)) progress.places.set(story.id, place);
  }
  for (const [ref, builds] of unmerged) {
    const waiting = builds.filter((build) => places.get(build)?.kind === "waiting" && !dismissed.has(build.key));
    const isNamed = namedRefs.includes(ref);
    const hasWork = waiting.length > 0 || (isNamed && builds.length === 0);
    if (hasWork && !builds.some((build) => places.get(build)?.kind === "taken-out"))
      progress.open.push({ ref, waiting, isNamed });
  }
  const present = counting.flatMap(([build, { kind }]) => (kind === "present" ? build : []));
  const undone = await listUndoneInFiles(repository, present);
  return { ...progress, undone: undone.flatMap(({ story }) => stories.get(story) ?? []) };
}

/** From now on the story's mark decides whether it is done, until it is built again. */
export async function dismissStory(view: PlanView, story: Story): Promise<void> {
  const repository = await findCommittedRepository(view.directory);
  if (!repository) return;
  const { places, stories } = await locateStories(repository, view);
  const own = [...places.keys()].filter((build) => stories.get(build.story)?.id === story.id);
  dismissBuilds(repository, own);
}

export const findWaitingBranch = (place: BuildPlace | undefined): string | undefined =>
  place?.kind === "waiting" ? shortenRef(place.ref) : undefined;

export function listStories(stories: readonly Story[]): string {
  const names = stories.map(({ id, label }) => toOneLine(label || id, 40));
  return listSome(names, 8);
}

/** Where the branch says otherwise than the story file, or than the files. */
export function describeOverruled({ stories }: Backlog, { places, undone }: Progress): string[] {
  const isIn = (story: Story, ...kinds: BuildPlace["kind"][]): boolean =>
    kinds.some((kind) => kind === places.get(story.id)?.kind);
  const unmarked = stories.filter((story) => !story.done && isIn(story, "present"));
  const gone = stories.filter((story) => isIn(story, "taken-out") || (story.done && isIn(story, "deleted")));
  return [
    unmarked.length > 0 &&
      `Not marked, but done on your branch: ${listStories(unmarked)}. To have one built again: ralph-loop stories edit ID --no-passes`,
    gone.length > 0 &&
      `To do again, as the work was reverted, rewound or deleted: ${listStories(gone)}. If one is done all the same: ralph-loop stories edit ID --passes`,
    undone.length > 0 &&
      `Done on your branch, but taken back by your uncommitted edits: ${listStories(undone)}. Commit those to have it built again.`,
  ].filter((note) => note !== false);
}

export function describeWaiting(stories: readonly Story[], { places }: Progress): string[] {
  const byBranch = groupBy(stories, ({ id }) => findWaitingBranch(places.get(id)));
  return [...byBranch].flatMap(([branch, own]) =>
    branch
      ? `Built on ${branch}, and not merged yet: ${listStories(own)}. Merge that branch, or delete it to have its stories built again.`
      : [],
  );
}

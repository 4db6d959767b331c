// What a run has left to build, and which unmerged branches it builds on.
import { shortenRef } from "../../adapters/builds/locate.ts";
import { readPlan } from "../../adapters/records/backlog.ts";
import { markDone, setDone } from "../../adapters/records/story-file.ts";
import { getCheckout } from "../../core/checkout.ts";
import type { Run } from "../../core/run.ts";
import { listUnbuilt, orderForRun } from "../../formats/stories/order.ts";
import type { Story } from "../../formats/stories/story.ts";
import { listSome } from "../../lib/text.ts";
import {
  describeOverruled,
  describeWaiting,
  findWaitingBranch,
  listStories,
  type OpenBranch,
  type Progress,
  readProgress,
} from "./progress.ts";

const NOT_MERGED = "not merged";

export type ReadBacklog = ReturnType<typeof readPlan>;

interface Remaining {
  /** With each story's `done` and `setAside` as the run is to take them, and with warnings that say why. */
  backlog: ReadBacklog;
  buildsOn: OpenBranch[];
}

/** A worktree takes in the branches of earlier runs. A run in the checkout only switches to the story file's. */
function listBuiltOn(
  { settings, beganOn, modeData }: Run,
  { branchName }: ReadBacklog,
  { open }: Progress,
): OpenBranch[] {
  const wasOnBranch = modeData.branch !== undefined && beganOn === undefined;
  if (!settings.worktree) return open.filter(({ isNamed }) => isNamed && settings.commit && !wasOnBranch);
  const isOfRun = (name: string): boolean =>
    /^ralph[/-]/.test(name) || (branchName !== undefined && name.startsWith(`${branchName}-`));
  return open.filter(({ ref, isNamed }) => isNamed || isOfRun(shortenRef(ref)));
}

/** What the run does about the stories that wait to be merged. */
function describeUse(stories: readonly Story[], progress: Progress, buildsOn: readonly OpenBranch[]): string[] {
  const branches = buildsOn.map(({ ref }) => shortenRef(ref));
  const builtOn = stories.filter(({ id, done }) => done && findWaitingBranch(progress.places.get(id)));
  const work = builtOn.length > 0 ? listStories(builtOn) : "that work";
  const unused = stories.filter(({ setAside }) => setAside === NOT_MERGED);
  const { held } = listUnbuilt(stories.filter(({ setAside }) => !setAside || setAside === NOT_MERGED));
  return [
    branches.length > 0 &&
      orderForRun(stories).length > 0 &&
      `This run builds on ${listSome(branches, 5)}, not merged when it began, so its branch has ${work} too.`,
    ...describeWaiting(unused, progress),
    held.length > 0 && `Not built, as they need work that is not merged: ${listStories(held)}.`,
  ].filter((note) => note !== false);
}

/** `trustsMarks` is for a resumed run, which corrected the story file's marks at its start. */
export async function readRemaining(run: Run, trustsMarks = false): Promise<Remaining> {
  const written = readPlan(run.file, run.modeData.tag);
  const { plan = "" } = run.modeData;
  const progress = await readProgress({ directory: getCheckout(run), plan, backlog: written, branch: run.beganOn });
  const buildsOn = listBuiltOn(run, written, progress);
  const stories = written.stories.map((story) => {
    const place = progress.places.get(story.id);
    if (!place || (story.done && trustsMarks)) return story;
    if (place.kind !== "waiting") return { ...story, done: place.kind === "present" };
    if (buildsOn.some(({ ref }) => ref === place.ref)) return { ...story, done: true };
    return { ...story, done: false, setAside: story.setAside || NOT_MERGED };
  });
  const notes = [...describeOverruled(written, progress), ...describeUse(stories, progress, buildsOn)];
  return { backlog: { ...written, stories, warnings: [...written.warnings, ...notes] }, buildsOn };
}

/** For a run that begins: the plan, once the marks in the run's story file agree with it. */
export async function correctMarks(run: Run): Promise<ReadBacklog> {
  const { backlog } = await readRemaining(run);
  const done = new Set(backlog.stories.filter((story) => story.done).map(({ id }) => id));
  const written = readPlan(run.file, run.modeData.tag);
  const wrong = written.stories.filter((story) => story.done !== done.has(story.id));
  for (const { id } of wrong.filter((story) => story.done)) setDone(run.file, id, false);
  if (wrong.length > 0) markDone([run.file], done);
  // The run has its notes from the user's own file already. Only a change of branch can leave out more.
  const leavesOut = backlog.stories.some(({ setAside }) => setAside === NOT_MERGED);
  return leavesOut ? backlog : { ...backlog, warnings: written.warnings };
}

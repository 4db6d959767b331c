// A story is marked done when it lands, and is confirmed when its check passes on the run's final files. A run that
// ends between the two hands the story on, or the next run would end as done with that story broken.
import { listRunKeys, readRun } from "../../adapters/store/runs.ts";
import { findBrokenTask } from "../../core/end.ts";
import { findLastLanded, type Run } from "../../core/run.ts";
import { newTask, type Task, union } from "../../core/task.ts";
import type { Backlog } from "../../formats/stories/story.ts";

function listUnconfirmedBy(earlier: Run): Run["unconfirmed"] {
  const landed = [...earlier.unconfirmed, ...earlier.tasks.filter(({ step }) => step === "done")];
  const wasChecked = findLastLanded(earlier)?.landing.unproven?.length === 0;
  if (!wasChecked) return landed;
  return findBrokenTask(earlier) ? landed.filter(({ regressed }) => regressed) : [];
}

/** The stories that the last run on this file left unconfirmed, and that are still marked done. */
export function listUnconfirmedStories(run: Run, backlog: Backlog): Run["unconfirmed"] {
  // Each worktree has the file at a path of its own.
  const isSamePlan = (other: Run | undefined): boolean =>
    other?.file === run.file || (run.modeData.plan !== undefined && other?.modeData.plan === run.modeData.plan);
  const key = listRunKeys(run.directory).find((each) => each.id !== run.id && isSamePlan(readRun(each)));
  const earlier = key && readRun(key);
  const done = new Map(backlog.stories.filter((story) => story.done).map((story) => [story.id, story]));
  if (!earlier || !run.settings.check) return [];
  return listUnconfirmedBy(earlier).flatMap(({ id, checks: earlierChecks }) => {
    const own = done.get(id)?.checks;
    const named = own && union(own, run.settings.verify);
    const checks = named?.length === 0 ? earlierChecks : named;
    return checks?.length ? [{ id, checks }] : [];
  });
}

/** For a run with no story to build: the unconfirmed ones as tasks that have landed, so that only their checks run. */
export function toLandedTasks(stories: Run["unconfirmed"]): Task[] {
  return stories.map(({ id, checks }, index) =>
    newTask({ id, title: id, text: "", checks, step: "done", stale: true, landing: { landedAs: index + 1 } }),
  );
}

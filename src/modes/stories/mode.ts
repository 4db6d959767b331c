import { basename, dirname, join } from "node:path";
import { toPathFrom } from "../../adapters/disk/paths.ts";
import { readPlan } from "../../adapters/records/backlog.ts";
import { pruneRecords, RECORD_FILES } from "../../adapters/records/index.ts";
import { BACKLOG_POLICY } from "../../core/policy.ts";
import { newRun, type Run } from "../../core/run.ts";
import { newTask, union } from "../../core/task.ts";
import { describeBacklog } from "../../prompts/story.ts";
import type { ModeDefinition, Start } from "../mode.ts";
import { makeBriefs, makeReadingPolicy, openBacklog, resumeBacklog } from "./backlog.ts";
import { namePlan } from "./progress.ts";
import { locateRecordsFolder, recallFor, recordStep } from "./records.ts";
import { correctMarks, type ReadBacklog, readRemaining } from "./remaining.ts";
import { enterBranch, refuseEdits } from "./repository.ts";
import { listUnconfirmedStories, toLandedTasks } from "./unconfirmed.ts";

const DEFAULT_ATTEMPTS = 3;

interface StoriesOptions {
  file: string;
  /** The ids of the stories to build, if not all. */
  only?: string[] | undefined;
  tag?: string | undefined;
  stopOnFailure?: boolean | undefined;
  recordsFolder?: string | undefined;
}

const listLogsBeside = (file: string): string[] => RECORD_FILES.map((name) => join(dirname(file), name));

/** A new run that is to build what the backlog has left. */
function withBacklog(run: Run, backlog: ReadBacklog): Run {
  const tasks = makeBriefs(backlog, run).map(newTask);
  const unconfirmed = listUnconfirmedStories(run, backlog);
  return {
    ...run,
    ...(tasks.length > 0 ? { tasks, unconfirmed } : { tasks: toLandedTasks(unconfirmed), unconfirmed: [] }),
    modeData: { ...run.modeData, tag: backlog.tag, projectName: backlog.projectName ?? basename(run.workdir) },
    policy: {
      ...run.policy,
      ...makeReadingPolicy(backlog, run),
      background: describeBacklog(backlog, run.request),
    },
    warnings: union(run.warnings, backlog.warnings),
  };
}

export async function newStories({ settings, ...start }: Start, options: StoriesOptions): Promise<Run> {
  const { file, tag, only, stopOnFailure, recordsFolder } = options;
  const { directory } = start;
  const ownFiles = [file, ...listLogsBeside(file)].map((path) => toPathFrom(directory, path));
  const run = newRun({
    ...start,
    mode: "stories",
    workdir: directory,
    file,
    request: toPathFrom(directory, file),
    modeData: {
      plan: await namePlan(directory, file),
      ...(tag && { tag }),
      ...(recordsFolder && { recordsFolder }),
      ...(only && { only: only.join("\n") }),
    },
    settings: { ...settings, attempts: settings.attempts ?? DEFAULT_ATTEMPTS, fresh: true },
    policy: { ...BACKLOG_POLICY, stopOnFailure, ownFiles },
    tasks: [],
  });
  return withBacklog(run, (await readRemaining(run)).backlog);
}

export const storiesMode: ModeDefinition = {
  async begin(run) {
    const repository = await refuseEdits(run);
    const entered = await enterBranch(run, repository);
    pruneRecords(locateRecordsFolder(run), run.startedAt);
    // A change of branch can alter the story file.
    const backlog = await correctMarks(entered);
    if (repository || !run.settings.commit) return withBacklog(entered, backlog);
    const warnings = [...run.warnings, "This folder is not in a git repository, so nothing is committed."];
    return withBacklog({ ...run, warnings, settings: { ...run.settings, commit: false } }, backlog);
  },

  async resume(run, given) {
    const resumption = await resumeBacklog(run, given, makeBriefs);
    const background = describeBacklog(readPlan(run.file, run.modeData.tag), run.request);
    return { ...resumption, policy: { ...resumption.policy, background } };
  },
  preview: recallFor,
  open: (run, { store }) => ({ ...openBacklog(run, store, listLogsBeside(run.file), recordStep), recall: recallFor }),
};

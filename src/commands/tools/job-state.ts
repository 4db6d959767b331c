import * as z from "zod";
import { listAllRunKeys, type RunKey } from "../../adapters/store/runs.ts";
import { countIterations, type Run } from "../../core/run.ts";
import { isActive } from "../../core/task.ts";
import { buildState } from "../../formats/state-file.ts";
import { catchInputError, InputError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { defineTool, type Tool } from "../../lib/tool.ts";
import { loadCurrentRun } from "../../lifecycle/find.ts";
import { findFate } from "../../report/fate.ts";
import { ignoreUnreadable, renderRunReport } from "../../report/report.ts";
import { describeNextSteps } from "../../views/next.ts";
import { describeProgress } from "../../views/progress.ts";
import { describeTaskResult } from "../../views/verdict.ts";
import { locateStoryFile } from "../stories.ts";
import { type Caller, callCommand, makeHost } from "./caller.ts";
import { words } from "./fields.ts";

const LISTED_JOBS = 20;
const LISTED_STORIES = 50;

/** A job is a run, of whichever project and process. */
export function findJob(jobId: string): RunKey {
  const key = listAllRunKeys().find(({ id }) => id === jobId.trim());
  if (key) return key;
  throw new InputError(`There is no job "${toOneLine(jobId, 60)}". ralph_loop_status without a jobId lists them.`);
}

/** Whether the run is of the kind that ralph_loop starts. */
export const isBacklogJob = (run: Run): boolean =>
  run.mode === "stories" && run.file === locateStoryFile(undefined, run);

function describeNextCall(run: Run): string | undefined {
  if (run.status === "running") return "It goes on by itself. ralph_loop_status shows how; ralph_loop_cancel ends it.";
  if (run.final) return undefined;
  return isBacklogJob(run)
    ? `To go on, call ralph_loop or ralph_iterate with workdir ${JSON.stringify(run.directory)}.`
    : `To go on, run this in ${run.directory}: ${describeNextSteps(run, "shell")}`;
}

export function summariseJob(run: Run): object {
  const { status, reason, detail, cost, tokens, startedAt, lastUpdatedAt, tasks } = buildState(run);
  const current = run.tasks.find(isActive);
  return {
    jobId: run.id,
    workdir: run.directory,
    status,
    reason,
    detail,
    progress: describeProgress(run, Date.now()),
    currentStory: current ? { id: current.id, title: current.title } : null,
    iterations: countIterations(run),
    maxIterations: run.settings.max ?? null,
    storiesCompleted: tasks.done,
    storiesFailed: tasks.failed + tasks.blocked,
    totalStories: tasks.total,
    cost,
    tokens,
    startedAt,
    lastUpdatedAt,
    next: describeNextCall(run),
  };
}

async function describeJob(run: Run): Promise<object> {
  const results = run.tasks
    .filter(({ step }) => step !== "waiting")
    .slice(-LISTED_STORIES)
    .map((task) => ({
      id: task.id,
      title: task.title,
      result: describeTaskResult(task),
      attempts: task.effort.attempts,
    }));
  const fate = await findFate(run).catch(ignoreUnreadable);
  const ending = run.status === "running" ? { warnings: run.warnings } : { report: renderRunReport(run, { fate }) };
  return { ...summariseJob(run), results, ...ending };
}

async function listJobs(): Promise<object> {
  const keys = listAllRunKeys();
  const jobs: object[] = [];
  for (const key of keys.slice(0, LISTED_JOBS)) {
    const run = await loadCurrentRun(key).catch(catchInputError);
    jobs.push(
      run instanceof InputError ? { jobId: key.id, workdir: key.directory, error: run.message } : summariseJob(run),
    );
  }
  return { total: keys.length, jobs };
}

export const JOB_STATE_TOOLS: Tool<Caller>[] = [
  defineTool({
    name: "ralph_loop_status",
    description: "Show how a job is going or how it ended. Without jobId, list the latest jobs.",
    input: z.strictObject({ jobId: words.optional() }),
    run: async ({ jobId }) => (jobId === undefined ? listJobs() : describeJob(await loadCurrentRun(findJob(jobId)))),
  }),
  defineTool({
    name: "ralph_loop_cancel",
    description: "End a job now, its running agent included. The files stay as they are.",
    input: z.strictObject({
      jobId: words,
      pause: z.boolean().default(false).describe("Only pause it, so that ralph_loop can go on with it"),
    }),
    async run({ jobId, pause }, caller: Caller) {
      const key = findJob(jobId);
      await callCommand(pause ? "pause" : "cancel", "", { run: key.id }, makeHost(key.directory, caller));
      return summariseJob(await loadCurrentRun(key));
    },
  }),
];

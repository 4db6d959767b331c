import { dirname } from "node:path";
import * as z from "zod";
import { getStateFolder } from "../../adapters/disk/folders.ts";
import { readIterations, savePrompt } from "../../adapters/records/index.ts";
import { readBacklog } from "../../adapters/records/story-file.ts";
import { listRunKeys, readRun } from "../../adapters/store/runs.ts";
import { countIterations, type Run } from "../../core/run.ts";
import { DEFAULT_MAX, getSandboxMode, settingsSchema } from "../../core/settings.ts";
import { isActive } from "../../core/task.ts";
import { InputError } from "../../lib/errors.ts";
import { takeHead } from "../../lib/text.ts";
import { defineTool, type Tool } from "../../lib/tool.ts";
import { loadCurrentRun } from "../../lifecycle/find.ts";
import type { Host } from "../../lifecycle/host.ts";
import { getRuntime } from "../../runtimes/registry.ts";
import { describeTaskResult } from "../../views/verdict.ts";
import type { Reply } from "../command.ts";
import { resolveSettings } from "../config.ts";
import { locateStoryFile } from "../stories.ts";
import { type Caller, callCommand, getReplyJson, resolveHost } from "./caller.ts";
import { count, words, workdir } from "./fields.ts";
import { isBacklogJob, summariseJob } from "./job-state.ts";

const SHOWN_PROMPT = 4000;

interface JobRequest {
  workdir: string;
  model?: string | undefined;
  /** Attempts from now on. */
  maxIterations?: number | undefined;
  stopOnFailure?: boolean | undefined;
  dryRun?: boolean;
}

/** The project's latest job, if a new one would lose something: half-done edits, or which stories were given up. */
async function findUnfinishedJob(host: Host, { stopOnFailure }: JobRequest): Promise<Run | undefined> {
  const latest = listRunKeys(host.directory).find(readRun);
  const run = latest && (await loadCurrentRun(latest));
  if (!run || run.final || !isBacklogJob(run)) return undefined;
  if (run.status === "running")
    throw new InputError(`Job ${run.id} is working on this project. Wait for it, or end it with ralph_loop_cancel.`);
  if (run.tasks.some(isActive)) return run;
  if (stopOnFailure !== undefined && stopOnFailure !== run.policy.stopOnFailure) return undefined;
  return run.status !== "max_reached" || run.tasks.some(({ step }) => step === "failed") ? run : undefined;
}

async function beginJob(
  request: JobRequest,
  host: Host,
  caller: Caller,
): Promise<{ reply: Reply; earlier: Run | undefined }> {
  const { dryRun, stopOnFailure } = request;
  const options = { ...caller.options, ...(request.model && { model: request.model }) };
  const settings = resolveSettings(options, host);
  const max = request.maxIterations ?? settings.max ?? DEFAULT_MAX;
  const earlier = await findUnfinishedJob(host, request);
  const model = earlier?.settings.runtime === settings.runtime ? settings.model : request.model;
  const reply = earlier
    ? await callCommand("resume", "", { run: earlier.id, max: countIterations(earlier) + max, model, dryRun }, host)
    : await callCommand("stories run", "", { ...options, max, stopOnFailure, dryRun }, host);
  if ("live" in reply) caller.track(reply.live);
  return { reply, earlier };
}

const sayNothingToRun = (reply: Exclude<Reply, { live: unknown }>): object => ({
  ...getReplyJson(reply),
  message: reply.text,
});

async function startJob(args: JobRequest, caller: Caller): Promise<object> {
  const { reply, earlier } = await beginJob(args, resolveHost(args.workdir, caller), caller);
  if (!("live" in reply)) return sayNothingToRun(reply);
  const run = await loadCurrentRun(reply.live.run);
  const warnings = [...run.warnings];
  if (args.stopOnFailure !== undefined && args.stopOnFailure !== run.policy.stopOnFailure)
    warnings.push("A job keeps the stopOnFailure that it began with.");
  return { ...summariseJob(run), resumed: earlier !== undefined, warnings };
}

const dryRunSchema = z.object({ settings: settingsSchema, order: z.array(z.string()), prompt: z.string() });

function preview({ settings, order, prompt }: z.infer<typeof dryRunSchema>, host: Host, earlier?: Run): object {
  const upcoming = earlier?.tasks.find(isActive) ?? earlier?.tasks.find(({ step }) => step === "waiting");
  const storyId = upcoming?.id ?? order[0] ?? "";
  const title = readBacklog(locateStoryFile(undefined, host)).stories.find(({ id }) => id === storyId)?.title;
  return {
    dryRun: true,
    story: { id: storyId, title },
    ...savePrompt(host.recordsFolder ?? getStateFolder(), { jobId: "dry-run", storyId, prompt }),
    prompt: takeHead(prompt, SHOWN_PROMPT),
    runtime: settings.runtime,
    model: settings.model ?? null,
    sandbox: getRuntime(settings).hasSandbox ? getSandboxMode(settings) : null,
  };
}

/** A call that is aborted pauses its attempt, as Esc pauses a loop. */
async function iterate(args: JobRequest, caller: Caller): Promise<object> {
  const host = resolveHost(args.workdir, caller);
  const since = Date.now();
  const { reply, earlier } = await beginJob({ ...args, maxIterations: 1 }, host, caller);
  if (!("live" in reply)) {
    const dry = dryRunSchema.safeParse(reply.json);
    return dry.success ? preview(dry.data, host, earlier) : sayNothingToRun(reply);
  }
  const pause = (): void => reply.live.send({ type: "pause", reason: "interrupted", detail: "the call was cancelled" });
  caller.signal?.addEventListener("abort", pause);
  if (caller.signal?.aborted) pause();
  const run = await reply.live.stopped;
  caller.signal?.removeEventListener("abort", pause);
  const [attempt] = readIterations(dirname(run.file), { jobId: run.id, sinceEpoch: since, limit: 1 });
  const task = run.tasks.find(({ id }) => id === attempt?.storyId);
  return {
    success: false,
    ...attempt,
    attempt: task?.effort.attempts,
    result: task && describeTaskResult(task),
    job: summariseJob(run),
    jobId: run.id,
  };
}

const model = words.optional().describe("By default the configured one");

export const JOB_WORK_TOOLS: Tool<Caller>[] = [
  defineTool({
    name: "ralph_iterate",
    description:
      "Make one attempt at the next story and wait for it: work, check, review, commit. Call again for the next attempt.",
    input: z.strictObject({
      workdir,
      model,
      dryRun: z.boolean().default(false).describe("Only show the story and its prompt"),
    }),
    run: iterate,
  }),
  defineTool({
    name: "ralph_loop",
    description:
      "Work through a project's stories in the background, or go on with its unfinished job. Gives a jobId at once.",
    input: z.strictObject({
      workdir,
      maxIterations: count.optional().describe("Attempts at most, over all stories; 20 unless configured"),
      model,
      stopOnFailure: z.boolean().optional().describe("Stop once a story is given up"),
    }),
    run: startJob,
  }),
];

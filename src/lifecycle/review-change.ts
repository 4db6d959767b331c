// The review of somebody else's change, for `prove --task`. It is a run that is never recorded, and that begins at the
// review and ends with its verdict. So budgets, fallbacks and probes are those of any run.
import { join } from "node:path";
import { replaceFile } from "../adapters/disk/files.ts";
import { findHostFiles } from "../adapters/disk/host-files.ts";
import { systemClock } from "../adapters/process/clock.ts";
import { getRunFolder } from "../adapters/store/runs.ts";
import type { Checker } from "../checks/checker.ts";
import type { Check } from "../checks/result.ts";
import type { Finding } from "../core/proof.ts";
import type { Run } from "../core/run.ts";
import type { Settings } from "../core/settings.ts";
import { newTask } from "../core/task.ts";
import type { Agent } from "../engine/agent.ts";
import { drive } from "../engine/driver.ts";
import type { Store } from "../engine/ports.ts";
import { prepareReviewCopy } from "../engine/review-copy.ts";
import { toOneLine } from "../lib/text.ts";
import { openAgent, prepareOpening } from "../runtimes/open.ts";
import { getRuntime } from "../runtimes/registry.ts";
import type { Host } from "./host.ts";
import { openCheckoutPorts } from "./ports.ts";
import { findNoSandbox, openProbes } from "./probes.ts";
import type { ProofFolder } from "./proof-folder.ts";
import { withUnrecordedRun } from "./unrecorded.ts";

/** Somebody waits for the answer, so a provider that is down is not waited out as it is overnight. */
const LONGEST_WAIT_MS = 30_000;

interface ChangeReview {
  task: string;
  /** With the reviewer's runtime and model in the worker's place. */
  settings: Settings;
  /** The snapshots around the change, and what the proof found. */
  before: string;
  after: string;
  checks: Check[];
  findings: Finding[];
  folder: ProofFolder;
  checker: Checker;
  host: Host;
}

function placeAtReview(borrowed: Run, { task: text, before, after, checks, findings }: ChangeReview): Run {
  const task = newTask({
    id: "task",
    title: toOneLine(text, 80),
    text,
    step: "review",
    files: { base: before, tree: after },
    verdicts: { lastChecks: checks },
    proof: { findings },
  });
  const policy = { ...borrowed.policy, onlyReviews: true };
  return { ...borrowed, policy, tasks: [task], base: before, baseline: [] };
}

/** A review is never recorded, and no other process steers it. */
function openUnrecordedStore(run: Run, { ports }: Checker): Store {
  return {
    save: () => undefined,
    receive: () => [],
    testRuns: ports.store,
    keep(name, content) {
      const file = join(getRunFolder(run), name);
      replaceFile(file, content, false);
      return file;
    },
  };
}

async function driveReview(run: Run, agent: Agent, { folder, checker, host }: ChangeReview): Promise<Run> {
  const { workspace, secrets } = folder;
  const testShell = checker.ports.shell;
  const probes = openProbes(run, secrets);
  const driver = drive(
    run,
    { type: "tick" },
    {
      ...openCheckoutPorts(run),
      agent,
      workspace,
      secrets,
      probeShell: probes.shell,
      shell: async (command, options) => (await testShell(command, options)).check,
      testShell,
      isSealed: () => false,
      store: openUnrecordedStore(run, checker),
      clock: host.clock ?? systemClock,
      mode: {},
      observer: {
        change({ tasks: [task], updatedAt, status }) {
          const { until = 0, cause } = task?.turn.retry ?? {};
          if (status === "running" && until - updatedAt > LONGEST_WAIT_MS)
            queueMicrotask(() => driver.send({ type: "pause", reason: "provider", detail: cause }));
        },
      },
    },
  );
  const interrupt = (): void => driver.send({ type: "pause", reason: "interrupted" });
  host.signal?.addEventListener("abort", interrupt);
  if (host.signal?.aborted) interrupt();
  try {
    return await driver.stopped;
  } finally {
    host.signal?.removeEventListener("abort", interrupt);
    await probes.close();
  }
}

/** Gives the run as it stopped. Its one task has the verdict, if there was one. */
export function reviewChange(review: ChangeReview): Promise<Run> {
  const { task: request, settings, folder, host } = review;
  const { workspace } = folder;
  return withUnrecordedRun({ directory: host.directory, request, settings }, async (borrowed, watchdog) => {
    const run = { ...placeAtReview(borrowed, review), noSandbox: await findNoSandbox(borrowed) };
    const [task] = run.tasks;
    // A server loads the plugins of the folder that it opens, and the change must not choose the reviewer's.
    const isServer = task && getRuntime(settings).hasServer;
    const { directory } = isServer
      ? await prepareReviewCopy({ run, task, workspace, copy: workspace, findHostFiles })
      : run;
    const opening = prepareOpening({ run: { ...run, directory }, watchdog, inside: host.openOpenCode });
    const agent = await openAgent({ ...opening, onlyReads: true });
    const stopped = await driveReview(run, agent, review).finally(() => agent.close());
    host.signal?.throwIfAborted();
    return stopped;
  });
}

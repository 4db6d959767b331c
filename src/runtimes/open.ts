import { join } from "node:path";
import { AGENTS_IDENTITY } from "../adapters/git/authors.ts";
import { prepareCopyVariables } from "../adapters/git/environment.ts";
import { createRunLauncher, type Launcher } from "../adapters/process/launcher.ts";
import type { Sandbox } from "../adapters/sandbox/sandbox.ts";
import { getRunFolder } from "../adapters/store/runs.ts";
import { isReviewer, listRuntimeSettings } from "../core/reviewing.ts";
import { type Run, usesSlots } from "../core/run.ts";
import type { Role } from "../core/turn.ts";
import type { Agent } from "../engine/agent.ts";
import { NotInstalled } from "../lib/errors.ts";
import { getRuntime } from "./registry.ts";
import type { Opening } from "./runtime.ts";
import { checkVersion } from "./versions.ts";
import { chooseWorktreeVariables } from "./worktree-env.ts";

/** An agent that works in a copy of the project must use that copy's code and tools. */
function createAgentLauncher(run: Run): Launcher {
  const { worktree, workdir } = run;
  const moved = worktree
    ? prepareCopyVariables(worktree.checkoutTop, worktree.top, join(getRunFolder(run), "git"))
    : {};
  // Only a run that folds its agent's commits needs to tell them from the user's.
  const launcher = createRunLauncher(run.id).with({ ...moved, ...(run.policy.ownsCheckout && AGENTS_IDENTITY) });
  return usesSlots(run) ? launcher.with(chooseWorktreeVariables(launcher.env, workdir)) : launcher;
}

export function prepareOpening(given: Omit<Opening, "launcher" | "readOnlyLauncher">, sandbox?: Sandbox): Opening {
  const launcher = createAgentLauncher(given.run);
  if (!sandbox) return { ...given, launcher };
  return {
    ...given,
    launcher: sandbox.confineAgent(launcher),
    readOnlyLauncher: (...folders) => sandbox.confineAgent(launcher, ...folders),
  };
}

/** An opening for each of the run's runtimes, with the settings as that runtime sees them. The worker's comes first. */
export const splitByRuntime = (opening: Opening): Opening[] =>
  listRuntimeSettings(opening.run.settings).map((settings, index) => ({
    ...opening,
    run: { ...opening.run, settings },
    onlyReads: opening.onlyReads || index > 0,
  }));

async function openRuntime(opening: Opening): Promise<Agent> {
  const { run, launcher } = opening;
  const runtime = getRuntime(run.settings);
  // If the worker's program is missing, the first turn says so and pauses the run. A reviewer's first turn comes only
  // after the work is paid for, so its program is looked for now.
  const version = runtime.leastVersion && (await checkVersion(runtime, launcher, run.directory));
  if (opening.onlyReads && runtime.leastVersion && version === undefined)
    throw new NotInstalled(
      `\`${runtime.command}\` is not on the PATH. Install it with \`npm install -g ${runtime.npmPackage}\`.`,
    );
  return runtime.open(opening);
}

/** With --review-runtime, the reviewer's and the judges' turns go to that runtime. */
export async function openAgent(opening: Opening): Promise<Agent> {
  const results = await Promise.allSettled(splitByRuntime(opening).map(openRuntime));
  const agents = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  async function close(): Promise<void> {
    await Promise.all(agents.map((agent) => agent.close()));
  }
  const [worker, reviewer] = agents;
  const failure = results.find((result) => result.status === "rejected");
  if (failure || !worker) {
    await close();
    throw failure?.reason;
  }
  if (!reviewer) return worker;
  const chooseAgent = (role: Role): Agent => (isReviewer(role) ? reviewer : worker);
  return {
    ...worker,
    close,
    turn: (request, report, signal) => chooseAgent(request.role).turn(request, report, signal),
    readerCanWrite: (role) => chooseAgent(role).readerCanWrite?.(role) ?? false,
  };
}

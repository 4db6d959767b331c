import { randomBytes } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findRepository } from "../adapters/git/repository.ts";
import { pruneRuns } from "../adapters/keep/prune.ts";
import { createRunLauncher } from "../adapters/process/launcher.ts";
import { sweep } from "../adapters/process/sweep.ts";
import { startWatchdog } from "../adapters/process/watchdog.ts";
import type { Release } from "../adapters/store/lock.ts";
import {
  getReportFile,
  getRunFolder,
  isInOwnWorktree,
  listLiveKeys,
  listRunKeys,
  loadRun,
  type RunKey,
  readRun,
} from "../adapters/store/runs.ts";
import { openStore } from "../adapters/store/store.ts";
import type { Shell } from "../checks/ports.ts";
import { apply } from "../core/apply.ts";
import { getCheckout } from "../core/checkout.ts";
import type { Event, ResumeEvent } from "../core/events.ts";
import { findLimitToRaise } from "../core/limits.ts";
import { previewResume } from "../core/resume.ts";
import type { Run } from "../core/run.ts";
import type { Settings } from "../core/settings.ts";
import type { Agent } from "../engine/agent.ts";
import { InputError } from "../lib/errors.ts";

import { openAgent, prepareOpening, splitByRuntime } from "../runtimes/open.ts";
import { getRuntime, worksInSession } from "../runtimes/registry.ts";
import type { Opening } from "../runtimes/runtime.ts";
import { spell } from "../views/progress.ts";
import { claim } from "./claim.ts";
import { loadCurrentRun } from "./find.ts";
import type { Host } from "./host.ts";
import { findNoSandbox } from "./probes.ts";
import { openRunSandbox, type Sandbox } from "./sandbox.ts";
import { checkStateFile } from "./state-file.ts";
import type { Live } from "./supervise.ts";
import type { NewWorktree } from "./worktree.ts";

/** A run that has just stopped holds its lock while it cleans up. */
const CLEAN_UP_LIMIT_MS = 15_000;

export function newRunId(now: number): string {
  const stamp = new Date(now).toISOString().replace(/[-:]/g, "").replace("T", "-").slice(0, 15);
  return `${stamp}-${randomBytes(2).toString("hex")}`;
}

/** Cleans up after runs that died unnoticed, and waits out those that have stopped and are only cleaning up. */
async function waitForStoppedRuns(directory: string): Promise<void> {
  const unclosed = listRunKeys(directory).filter((key) => !existsSync(getReportFile(key)));
  // A failed clean-up must not block the new run. Commands about the old run will report the problem.
  for (const key of unclosed) await Promise.allSettled([loadCurrentRun(key)]);
  const isLeaving = (key: RunKey): boolean => (readRun(key)?.status ?? "running") !== "running";
  const deadline = Date.now() + CLEAN_UP_LIMIT_MS;
  while (listLiveKeys(directory).some(isLeaving) && Date.now() < deadline) await sleep(25);
}

async function openSetUpShell(run: Run, sandbox: Sandbox | undefined): Promise<Shell> {
  const { openSecrets } = await import("../adapters/disk/known-secrets.ts");
  const { createShell } = await import("../adapters/process/shell.ts");
  const launcher = createRunLauncher(run.id);
  const secrets = openSecrets(run.directory);
  const shell = createShell(
    sandbox?.confine(launcher) ?? launcher,
    () => openStore(run).newFile("checks/output.log"),
    secrets,
  );
  return (command, options) => secrets.refresh().then(() => shell(command, options));
}

/** A slip in the name of a fallback or an escalation model would otherwise show only in the middle of the night. */
async function checkStandIns(whole: Opening): Promise<void> {
  const [opening = whole] = splitByRuntime(whole);
  const { settings } = opening.run;
  const hasStandIn = settings.fallbackModels.length > 0 || settings.escalateModel !== undefined;
  if (hasStandIn && !opening.inside) await getRuntime(settings).lookUpModels?.(opening);
}

/** The engine and the workspace are most of our code, and the agent's program can start without them. */
const loadEngine = () => Promise.all([import("./open.ts"), import("./supervise.ts")]);

/** `made` is the run's worktree, if it had to be made before the run could be read. */
type Ready = () => Promise<{ run: Run; first: Event; made?: NewWorktree | undefined }>;

async function launch(claimed: Run, host: Host, ready: Ready): Promise<Live> {
  // Everything that the launch has taken, to be given back in reverse order.
  const held: Release[] = [];
  const release = (): void => {
    for (const giveBack of held.splice(0).reverse()) giveBack();
  };
  let agent: Agent | undefined;
  let sandbox: Sandbox | undefined;
  try {
    await waitForStoppedRuns(claimed.directory);
    const checkout = getCheckout(claimed);
    claim(claimed, (await findRepository(checkout))?.top ?? checkout, host, (taken) => held.push(taken));
    const { run, first, made } = await ready();
    const upcoming = apply(run, first, Date.now());
    checkStateFile(upcoming.settings);
    const watchdog = startWatchdog(run);
    held.push(watchdog.dismiss, () => sweep(run.id));
    const worktrees = run.worktree && (await import("./worktree.ts"));
    const worktree = made ?? (await worktrees?.makeWorktree(upcoming, host.signal));
    sandbox = await openRunSandbox(upcoming);
    await sandbox?.start(host.signal);
    await worktree?.setUp(await openSetUpShell(run, sandbox), host.signal ?? new AbortController().signal, sandbox);
    const given = { run: upcoming, watchdog, inside: host.openOpenCode, whileStarting: loadEngine };
    const opening = prepareOpening(given, sandbox);
    const tryingSandbox = findNoSandbox(upcoming);
    agent = await openAgent(opening);
    await checkStandIns(opening);
    const [{ loadMode, openLockedWorkspace }, { supervise }] = await loadEngine();
    const mode = await loadMode(run);
    const warnings = [...run.warnings, ...(worktree?.notices ?? [])];
    const begun = first.type === "resume" ? run : await mode.begin({ ...run, warnings });
    const workspace = await openLockedWorkspace(begun);
    const placed = first.type === "resume" ? begun : (mode.place?.(begun) ?? begun);
    const noSandbox = await tryingSandbox;
    return supervise({ run: { ...placed, noSandbox }, first, mode, agent, workspace, sandbox, host, release });
  } catch (error) {
    try {
      await agent?.close().catch(() => undefined);
      await sandbox?.close();
    } finally {
      release();
    }
    throw error;
  }
}

/** Starts a new run. If this throws, nothing was started and no record is left. */
export async function startRun(planned: Run, host: Host): Promise<Live> {
  if (isInOwnWorktree(planned.directory))
    throw new InputError("This folder is in the worktree of a Ralph run. Start new runs from your own checkout.");
  if (planned.settings.worktree) {
    const { refuseUncommittedChecks } = await import("./uncommitted-checks.ts");
    await refuseUncommittedChecks(planned);
  }
  const worktrees = planned.settings.worktree ? await import("./worktree.ts") : undefined;
  const repository = await findRepository(planned.directory);
  const beganOn = (await repository?.git.text(["branch", "--show-current"])) || undefined;
  const run = { ...((await worktrees?.placeInWorktree(planned)) ?? planned), beganOn };
  const isTooLarge = run.directory === homedir() || run.directory === dirname(run.directory);
  if (isTooLarge && !repository) {
    throw new InputError(
      `Ralph snapshots the folder that it works in, and ${run.directory} is too much. Start it in a project's folder.`,
    );
  }
  try {
    return await launch(run, host, async () => {
      const pruned = await pruneRuns(run.directory, run.startedAt);
      return { run: { ...run, warnings: [...run.warnings, ...pruned] }, first: { type: "tick" } };
    });
  } catch (error) {
    if (run.worktree && existsSync(run.worktree.top)) await worktrees?.removeWorktree(run);
    if (existsSync(getRunFolder(run))) rmSync(getRunFolder(run), { recursive: true, force: true });
    throw error;
  }
}

/** The event with which a stopped run goes on. Its story file or control file may have changed since it stopped. */
export async function buildResumeEvent(
  run: Run,
  given: Partial<Settings>,
  { session }: Host,
  hint?: string,
): Promise<ResumeEvent> {
  const isGone = run.worktree && !existsSync(run.worktree.top);
  // Until the worktree of a finished run has been made again, its story file cannot be read.
  if (isGone && run.final) return { type: "resume", settings: { ...run.settings, ...given }, session, hint };
  if (run.worktree && isGone)
    throw new InputError(
      `The run's worktree ${run.worktree.top} is gone. What it finished is on the branch ${run.worktree.branch}. Start a new run from there.`,
    );
  const { refuseStandingRewind } = await import("./standing-rewind.ts");
  const { loadMode } = await import("./open.ts");
  if (run.settings.commit && given.commit !== false) await refuseStandingRewind(run);
  const resumption = await (await loadMode(run)).resume(run, given);
  return { type: "resume", ...resumption, session, hint, inSession: worksInSession(resumption.settings, session) };
}

/** With a `hint`, a run that has finished goes on too. If this throws, the run is as it was. */
export async function resumeRun(stopped: Run, given: Partial<Settings>, host: Host, hint?: string): Promise<Live> {
  const worktrees = stopped.final && stopped.worktree ? await import("./worktree.ts") : undefined;
  let made: NewWorktree | undefined;
  try {
    return await launch(stopped, host, async () => {
      // Another process may have had it between the look-up and the lock.
      const run = loadRun(stopped);
      if (run.status === "running")
        throw new InputError(
          `The run's end is not yet recorded in ${getRunFolder(run)}. Check the disk, and try again.`,
        );
      if (run.final && !(hint && stopped.final))
        throw new InputError(`That run was taken up by another process. See ${spell(host.place, "status")}.`);
      made = await worktrees?.makeWorktreeAgain({ ...run, settings: { ...run.settings, ...given } });
      const first = await buildResumeEvent(run, given, host, hint);
      const needed = findLimitToRaise(run.final ? previewResume(run, first) : { ...run, settings: first.settings });
      const again = `${spell(host.place, "resume")} ${needed}${hint ? ' --hint "…"' : ""}`;
      if (needed) throw new InputError(`The run has reached a limit. Raise it: ${again}`);
      return { run, first, made };
    });
  } catch (error) {
    if (made) await worktrees?.removeWorktree(stopped);
    throw error;
  }
}

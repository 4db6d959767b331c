import { rmSync } from "node:fs";
import { join } from "node:path";
import { recordBuilds } from "../adapters/builds/ledger.ts";
import { openSecrets } from "../adapters/disk/known-secrets.ts";
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { systemClock } from "../adapters/process/clock.ts";
import { keepAwake } from "../adapters/process/keep-awake.ts";
import { createRunLauncher } from "../adapters/process/launcher.ts";
import { sweep } from "../adapters/process/sweep.ts";
import type { Release } from "../adapters/store/lock.ts";
import { getReportFile, getTotalFile } from "../adapters/store/runs.ts";
import { keepSecretHashes } from "../adapters/store/secret-hashes.ts";
import { openStore } from "../adapters/store/store.ts";
import type { Event } from "../core/events.ts";
import type { Run } from "../core/run.ts";
import type { Agent } from "../engine/agent.ts";
import { type Driver, drive } from "../engine/driver.ts";
import type { Mode } from "../engine/ports.ts";
import { describePutBack } from "../engine/put-back.ts";
import { keepUnfinished } from "../engine/slot.ts";
import type { Total } from "../formats/total.ts";
import { getMessage, isDiskFull } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import type { ModeDefinition } from "../modes/mode.ts";
import { renderRunReport, writeReport } from "../report/report.ts";
import { computeTotal } from "../report/total.ts";
import { listNotices } from "../views/notices.ts";
import type { Host } from "./host.ts";
import { openLog } from "./log.ts";
import { notify, watchLongWaits } from "./notify.ts";
import { openCheckoutPorts, openShells } from "./ports.ts";
import { openProbes } from "./probes.ts";
import { type Sandbox, withTidying } from "./sandbox.ts";
import { writeStateFile } from "./state-file.ts";

interface Supervised {
  run: Run;
  first: Event;
  mode: ModeDefinition;
  agent: Agent;
  workspace: GitWorkspace;
  sandbox: Sandbox | undefined;
  host: Pick<Host, "place" | "presenter" | "ask" | "clock">;
  /** Gives up the run's locks. */
  release: Release;
}

export interface Live extends Driver {
  run: Run;
}

/** Drives a run whose lock is held, then cleans up, reports and notifies. */
export function supervise(supervised: Supervised): Live {
  const { run, first, mode: definition, agent, workspace, sandbox, host, release } = supervised;
  const { presenter, place } = host;
  const log = openLog(run);
  const store = openStore(run);
  /** Something could not be written for want of space. Without a report, the next command makes up for it. */
  let diskWasFull = false;
  const noteFullDisk = (error: unknown): void => {
    diskWasFull ||= isDiskFull(error);
  };
  for (const file of [getReportFile(run), getTotalFile(run)]) rmSync(file, { force: true });
  const own = definition.open(run, { store, ask: host.ask });
  const mode: Mode = {
    ...own,
    record(next, previous) {
      try {
        own.record?.(next, previous);
      } catch (error) {
        noteFullDisk(error);
        throw error;
      } finally {
        writeStateFile(next, !previous && next.status === "running");
      }
    },
  };
  const secrets = openSecrets(run.directory, { workspace, hashes: keepSecretHashes(run) });
  const shells = openShells(run, {
    secrets,
    sandbox,
    newLog: () => store.newFile("checks/output.log"),
    warn: (text) => driver.send({ type: "warning", text }),
  });
  const upcoming = first.type === "resume" ? { ...run, settings: first.settings } : run;
  const probes = openProbes(upcoming, secrets);
  const isNewLongWait = watchLongWaits();
  const letSleep = first.type === "tick" || first.type === "resume" ? keepAwake(createRunLauncher(run.id)) : undefined;
  const driver: Driver = drive(run, first, {
    ...openCheckoutPorts(upcoming),
    ...shells,
    secrets,
    agent: sandbox ? withTidying(agent, sandbox) : agent,
    isSealed: (path) => sandbox?.isSealed(join(run.workdir, path)) ?? false,
    describeSandboxLack: sandbox?.describeMissing,
    workspace,
    store,
    mode,
    clock: host.clock ?? systemClock,
    probeShell: probes.shell,
    observer: {
      change(next, previous) {
        for (const notice of listNotices(next, previous, place)) presenter.notice(notice);
        for (const notice of listNotices(next, previous, "log")) log.notice(notice);
        for (const each of [presenter, log]) each.progress(next);
        if (next.settings.notify && isNewLongWait(next)) void attempt(() => notify(next, secrets));
      },
      activity(task, activity) {
        for (const each of [presenter, log]) each.activity?.(task, activity);
      },
    },
  });

  /** One part of the clean-up that fails must not keep the others from being done. */
  async function attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      noteFullDisk(error);
      for (const each of [presenter, log])
        each.notice({ kind: "warning", text: toOneLine(secrets.mask(getMessage(error)), 400) });
    }
  }

  async function conclude(stopped: Run): Promise<Run> {
    let last = stopped;
    let total: Total | undefined;
    letSleep?.();
    await attempt(() => agent.close());
    await attempt(() => sweep(last.id));
    await attempt(probes.close);
    await attempt(async () => {
      const moved = sandbox ? [...sandbox.removeNewSealed(), ...(await sandbox.removeNewRepositories())] : [];
      if (moved.length > 0) last = { ...last, warnings: [...last.warnings, ...moved] };
    });
    await attempt(async () => {
      const restored = await workspace.settleLocalFiles();
      if (restored.length > 0) last = { ...last, warnings: [...last.warnings, describePutBack(restored)] };
    });
    await attempt(async () => {
      const { tree } = await workspace.snapshot();
      total = await computeTotal(last, workspace, tree);
      await definition.conclude?.(last, workspace, tree);
    });
    await attempt(() => recordBuilds(last));
    await attempt(async () => {
      await keepUnfinished(last, workspace);
      await workspace.close();
    });
    const worktrees = last.worktree && (await import("./worktree.ts"));
    await attempt(async () => {
      if (total && worktrees) total.worktree = await worktrees.settleWorktree(last, { secrets, workspace });
    });
    await attempt(() => sandbox?.close());
    if (total?.worktree?.leftIn.length === 0) await attempt(() => worktrees?.removeWorktree(last));
    const { mask } = secrets;
    const text = renderRunReport(last, { total, mask });
    if (!diskWasFull) await attempt(() => writeReport(last, total, text));
    log.report(text, last);
    await attempt(release);
    presenter.report(place === "shell" ? text : renderRunReport(last, { total, mask, place }), last);
    await attempt(() => notify(last, secrets));
    return last;
  }

  return { run, send: driver.send, stopped: driver.stopped.then(conclude) };
}

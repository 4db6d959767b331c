import { existsSync, renameSync, rmSync, statSync, truncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { scratch } from "../support/files.ts";
import { read } from "../support/projects.ts";
import type { Fault, Mode, Random } from "./plan.ts";
import { killOf, WATCHDOG } from "./processes.ts";
import { slowFirstCommit } from "./project.ts";
import type { Stage } from "./stage.ts";
import { flushedFile } from "./stand-in/flushed.ts";
import type { Moment, Orders } from "./stand-in/orders.ts";
import { filesUnder } from "./verify.ts";

/** About how many steps and turns a run takes. A fault that comes too late to strike is drawn again. */
const STEPS: Record<Mode, number> = { loop: 200, series: 400, parallel: 500, super: 600 };
const TURNS: Record<Mode, number> = { loop: 4, series: 6, parallel: 6, super: 13 };
const RESUMES = 40;

/** Moments anywhere in the run, and more often in its three most delicate stretches. */
function momentOf({ project }: Stage, random: Random): Moment {
  const saving = project.cast.hopeless ? "save" : "start";
  const from = random.pick(["start", "start", saving, "stop", project.commits ? "commit" : "start"] as const);
  return {
    from,
    step: random.below({ start: STEPS[project.mode], commit: random.pick([1, 15]), stop: 15, save: 8 }[from]),
  };
}

function killOrders(stage: Stage, random: Random): NonNullable<Orders["kill"]> {
  const moment = momentOf(stage, random);
  if (moment.from === "commit") slowFirstCommit(stage.project, random.pick([0.7, 5]));
  return { ...moment, afterMs: random.pick([0, 0, random.below(20)]) };
}

/** One command under orders. True if a fault struck it. */
async function suffer(stage: Stage, args: string[], orders: Orders): Promise<boolean> {
  const { stderr } = await stage.spawn(args, { FAULT: JSON.stringify(orders) }).ended;
  return stderr.includes("[struck: ");
}

async function killed(stage: Stage, random: Random): Promise<boolean> {
  const struck = await suffer(stage, stage.project.start, { kill: killOrders(stage, random) });
  await stage.expectNoOrphans();
  return struck;
}

/** Each gives the first command, and whatever more its fault takes. True if the fault struck. */
export const SCRIPTED: Record<Fault, (stage: Stage, random: Random) => Promise<boolean>> = {
  kill: killed,

  /** Each resume comes at once, while the last watchdog is still at work, and is killed in its turn. */
  async "repeated kills"(stage, random) {
    let kills = Number(await suffer(stage, stage.project.start, { kill: killOrders(stage, random) }));
    for (let more = 0; more < 3; more++) {
      const kill = { from: "start" as const, step: random.below(random.pick([25, 100])), afterMs: 0 };
      kills += Number(await suffer(stage, ["resume"], { kill }));
    }
    await stage.expectNoOrphans();
    return kills > 1;
  },

  async "kill with the watchdog"(stage, random) {
    const kill = killOrders(stage, random);
    const when = random.pick(["too", "first", "while it cleans up"] as const);
    if (when === "too") kill.watchdog = when;
    if (when === "first") Object.assign(kill, { watchdog: when, afterMs: 200 });
    const struck = await suffer(stage, stage.project.start, { kill });
    if (when === "while it cleans up") {
      await sleep(random.below(600));
      killOf(stage.home, WATCHDOG);
    }
    // With both dead, the cleaning up falls to the next command.
    if (when !== "first") await stage.status();
    await stage.expectNoOrphans();
    return struck;
  },

  async "full disk"(stage, random) {
    const fullDisk = { ...momentOf(stage, random), writes: random.pick([0, 3, 1e9, 1e9]) };
    const struck = await suffer(stage, stage.project.start, { fullDisk });
    await stage.expectNoOrphans();
    // The user tries again before making room.
    await suffer(stage, ["resume"], { fullDisk: { from: "start", step: random.below(10), writes: 1e9 } });
    await stage.expectNoOrphans();
    stage.tornLines = 2;
    return struck;
  },

  async "unwritable state folder"(stage, random) {
    const struck = await suffer(stage, stage.project.start, { unwritable: momentOf(stage, random) });
    await stage.expectNoOrphans();
    if (existsSync(`${stage.stateFolder}.aside`)) {
      rmSync(stage.stateFolder);
      renameSync(`${stage.stateFolder}.aside`, stage.stateFolder);
    }
    return struck;
  },

  /** Every log loses the end of its last line, before anything has cleaned up. */
  async "torn log"(stage, random) {
    const struck = await suffer(stage, stage.project.start, {
      kill: { ...killOrders(stage, random), watchdog: "too" },
    });
    const top = `${stage.project.directory}/.ralph-iterations.jsonl`;
    const logs = [...filesUnder(stage.stateFolder), top].filter((path) => path.endsWith(".jsonl") && existsSync(path));
    const flushed = read(flushedFile(stage.home), "");
    for (const log of logs.filter((path) => !(flushed && read(path, "")!.endsWith(flushed))))
      truncateSync(log, Math.max(0, statSync(log).size - 2 - random.below(30)));
    stage.tornLines = 1;
    return struck && logs.length > 0;
  },

  async "host dies"(stage, random) {
    const struck = await suffer(stage, stage.project.start, { hostDies: random.below(TURNS[stage.project.mode]) });
    await stage.expectNoOrphans();
    return struck;
  },

  /** Two processes are let go together, to start the run or to resume it after a crash. */
  async race(stage, random) {
    const resuming = random.below(3) > 0;
    if (resuming) {
      const kill = { from: "start" as const, step: 30 + random.below(100), afterMs: 0, watchdog: "too" as const };
      await suffer(stage, stage.project.start, { kill });
      // It was killed before it had a record, so there is nothing to race for.
      if (!filesUnder(stage.stateFolder).some((path) => path.endsWith("/run.json"))) return false;
    }
    // Two loops may share a folder, but not a session.
    const session = stage.project.mode === "loop" && !resuming ? "one" : undefined;
    const FAULT = JSON.stringify({ barrier: scratch(), session });
    const racers = [0, 1].map(() => stage.spawn(resuming ? ["resume"] : stage.project.start, { FAULT }).ended);
    const winners = (await Promise.all(racers)).filter(({ json }) => json.runId).length;
    if (winners !== 1) stage.problems.push(`lost or doubled work: ${winners} of two racing processes drove the run`);
    return true;
  },

  "doubled and late events": (stage, random) => suffer(stage, stage.project.start, { echoes: random.below(1e6) }),

  async "provider errors"(stage, random) {
    const FAULT = JSON.stringify({ providerErrors: random.below(1e6) });
    let last = await stage.spawn(stage.project.start, { FAULT }).ended;
    const struck = last.stderr.includes("[struck: ");
    for (let resumes = 0; last.json.reason === "provider" && resumes < RESUMES; resumes++) {
      last = await stage.spawn(["resume"], { FAULT }).ended;
    }
    if (last.json.status === "paused") stage.problems.push(`no end: still paused, ${last.json.detail}`);
    return struck;
  },

  async "kill in the proof"(stage, random) {
    const struck = await suffer(stage, stage.project.start, {
      kill: { from: "proof", step: random.below(12), afterMs: 0 },
    });
    await stage.expectNoOrphans();
    return struck;
  },

  /** The user then takes the rewind back, which must bring back all of the work. */
  async "kill in a rewind"(stage, random) {
    await suffer(stage, stage.project.start, {});
    const kill = { from: "move" as const, step: random.below(12), afterMs: random.pick([0, random.below(10)]) };
    const struck = await suffer(stage, ["rewind", "0"], { kill });
    await stage.expectNoOrphans();
    await suffer(stage, ["rewind", "back"], {});
    return struck;
  },

  async "kill in a migration"(stage, random) {
    const kill = { from: "start" as const, step: random.below(random.pick([15, 60])), afterMs: 0 };
    const struck = await suffer(stage, ["resume"], { kill });
    await stage.expectNoOrphans();
    return struck;
  },
};

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { spawnRalph } from "../support/ralph.ts";
import { killOf, processesOf, until, WATCHDOG } from "./processes.ts";
import type { Project } from "./project.ts";
import { verifyLog } from "./verify.ts";

/** These only end a trial that hangs; a busy machine must not reach them. */
export const HANG_MS = 170_000;
const DYING_MS = 3000;

export type Stage = ReturnType<typeof createStage>;

/** One trial's project and home, and the commands that its user gives there. */
export function createStage(root: string, env: Record<string, string>, project: Project) {
  const stateFolder = join(env.HOME, ".local/state/ralphproof");
  mkdirSync(stateFolder, { recursive: true });

  const stage = {
    project,
    home: env.HOME,
    stateFolder,
    problems: [] as string[],
    transcript: [] as string[],
    tornLines: 0,

    spawn(args: string[], more: Record<string, string> = {}) {
      const { child, ended } = spawnRalph(root, { ...env, ...more }, project.directory, [...args, "--json"]);
      const timer = setTimeout(() => {
        stage.problems.push(`no end: ralph-loop ${args[0]} hangs`);
        child.kill("SIGKILL");
      }, HANG_MS);
      const noted = ended.then((result) => {
        clearTimeout(timer);
        stage.transcript.push(`$ ralph-loop ${args.join(" ")} (exit ${result.code})\n${result.stderr}`);
        if (/^\s+at .*:\d+:\d+\)?$/m.test(result.stderr)) stage.problems.push("stack trace: see the output");
        return result;
      });
      return { child, ended: noted };
    },

    status: async () => (await stage.spawn(["status"]).ended).json,

    /** Once the watchdog has done its work, nothing may be left. */
    async expectNoOrphans() {
      await until(() => !processesOf(env.HOME).some(({ command }) => WATCHDOG.test(command)), HANG_MS);
      if (await until(() => processesOf(env.HOME).length === 0, DYING_MS)) return;
      stage.problems.push(`orphan: ${processesOf(env.HOME).map(({ command }) => command.slice(0, 200))}`);
      killOf(env.HOME);
    },

    /** What the user types to go on; nothing if the run has ended for good. */
    async nextCommand(): Promise<string[] | undefined> {
      const { status, detail, error } = await stage.status();
      if (error || status === "running") stage.problems.push(`no end: status says ${error ?? status} of a dead run`);
      if (status === "none") return project.start;
      return ["approved", "completed"].includes(status) || /not finished/.test(detail) ? undefined : ["resume"];
    },

    /** With the faults over, one more command must bring the run to its end. Then all is checked. */
    async finish() {
      const next = await stage.nextCommand();
      if (next) await stage.spawn(next).ended;
      await stage.expectNoOrphans();
      const state = await stage.status();
      stage.problems.push(...project.verify(state, stateFolder), ...verifyLog(stateFolder, stage.tornLines));
      return state;
    },
  };
  return stage;
}

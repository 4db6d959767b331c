// Settings that a person may rely on and that the run cannot honour. They count from a config file as from a flag.
import { ANY_AGENT, listRuntimeSettings } from "../core/reviewing.ts";
import { isPlanning, type Run } from "../core/run.ts";
import { getSandboxMode, isConfined, type SettingName, type Settings } from "../core/settings.ts";
import { findBlindBudget } from "../core/uncounted.ts";
import { getRuntime, RUNTIMES } from "../runtimes/registry.ts";
import { type Capabilities, NO_SANDBOX_HERE, OWN_SERVER, type Runtime } from "../runtimes/runtime.ts";
import type { Place } from "../views/progress.ts";
import { GOAL_CONFLICTS } from "./goal.ts";

export interface Situation {
  /** The settings as they were asked for, before a mode changes any. */
  settings: Settings;
  /** The run as it would start or go on. Undefined for work that is no run, such as one turn of a tool. */
  run: Run | undefined;
  place: Place | undefined;
}

export interface Conflict {
  /** A clause, to follow a colon. */
  cause: string;
  /** With a remedy the start is refused. Without one, it gets a notice. */
  remedy?: string | undefined;
  /** The part of the run that the setting has no effect on, if that is not all. */
  on?: string;
}

/** Whether the run is sure to have no check. Checks that are detected or planned may turn up later. */
export function hasNoCheck({ settings, run }: Situation): boolean {
  if (!run) return false;
  if (!settings.check) return true;
  if (settings.detect || settings.verify.length > 0 || isPlanning(run)) return false;
  const hasStoryCheck = run.mode !== "loop" && run.tasks.some(({ checks }) => checks.length > 0);
  return !hasStoryCheck;
}

/** The worker's runtime, then the reviewer's if that is another. */
export const listRuntimes = (settings: Settings): Runtime[] => listRuntimeSettings(settings).map(getRuntime);

function requireCapability(capability: keyof Capabilities, runtimes: Runtime[]): Conflict | false {
  if (runtimes.some((runtime) => runtime[capability])) return false;
  const titles = Object.values(RUNTIMES).flatMap((runtime) => (runtime[capability] ? runtime.title : []));
  const cause = `it is for ${titles.join(" or ")}, and the runtime is ${runtimes[0]?.title}`;
  return { cause, remedy: "Leave one of them out." };
}

function requireCommand(runtime: string | undefined, { agentCommand }: Settings): Conflict | false {
  if (runtime !== ANY_AGENT || agentCommand) return false;
  const cause = `${ANY_AGENT} needs a command that starts the agent`;
  return { cause, remedy: 'Give one, as in --agent-command "opencode acp".' };
}

function findSandboxConflict({ settings, place = "shell" }: Situation): Conflict | false {
  if (isConfined(settings)) {
    const isServerRunning = place !== "shell" || settings.attach !== undefined;
    const usesServer = listRuntimes(settings).some(({ hasServer }) => hasServer);
    return isServerRunning && usesServer && { cause: NO_SANDBOX_HERE.replace("An", "an"), remedy: OWN_SERVER };
  }
  const { title, hasSandbox } = getRuntime(settings);
  if (hasSandbox || settings.sandbox === "danger-full-access") return false;
  const names = Object.keys(RUNTIMES).filter((name) => RUNTIMES[name]?.hasSandbox);
  const remedy = `Use --sandbox workspace-write, or --runtime ${names.join(" or ")}.`;
  return { cause: `${title} has no sandbox of its own`, remedy };
}

function findCostConflict({ settings, run }: Situation): Conflict | false {
  if (!run) return false;
  const worker = getRuntime(settings);
  const inUse = settings.review ? listRuntimes(settings) : [worker];
  const unpriced = inUse.find(({ reportsPrice }) => reportsPrice === false);
  const blind = findBlindBudget(settings, ["price"]);
  if (!unpriced || !blind) return false;
  const conflict = { cause: `${unpriced.title} ${blind.cause}`, remedy: blind.remedy && `${blind.remedy}.` };
  return worker.reportsPrice === false ? conflict : { ...conflict, on: "the reviews" };
}

export const CONFLICTS: Partial<Record<SettingName, (situation: Situation) => Conflict | false>> = {
  ...GOAL_CONFLICTS,
  sandbox: findSandboxConflict,
  maxCost: findCostConflict,
  agent: ({ settings }) => requireCapability("hasAgents", [getRuntime(settings)]),
  attach: ({ settings }) => requireCapability("hasServer", listRuntimes(settings)),
  runtime: ({ settings }) => requireCommand(settings.runtime, settings),
  reviewRuntime: ({ settings }) => requireCommand(settings.reviewRuntime, settings),
  agentCommand({ settings }) {
    const { title, takesCommand } = getRuntime(settings);
    if (takesCommand || settings.reviewRuntime === ANY_AGENT) return false;
    return { cause: `${title} does not take one`, remedy: `Add --runtime ${ANY_AGENT}.` };
  },
  requireTests(situation) {
    if (!situation.settings.requireTests || !hasNoCheck(situation)) return false;
    return { cause: "there is no check to run the tests", remedy: 'Name one, as in --verify "npm test".' };
  },
  auto({ settings }) {
    const { title, hasSandbox } = getRuntime(settings);
    if (!settings.auto || !hasSandbox || getSandboxMode(settings) === "workspace-write") return false;
    return { cause: `${title} asks for nothing with --sandbox ${settings.sandbox}` };
  },
  setup({ settings, run }) {
    if (settings.worktree || settings.parallel > 1 || run?.mode === "loop" || run?.modeData.planOnly) return false;
    return { cause: "worktrees are made only with --worktree, or --parallel 2 or more" };
  },
  worktree({ settings, run }) {
    if (!settings.worktree || !run?.modeData.planOnly) return false;
    return { cause: "--plan-only builds nothing", remedy: "Add --no-worktree." };
  },
};

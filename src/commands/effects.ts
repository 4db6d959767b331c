// When each setting takes effect. Whatever is given and cannot take effect is refused or gets a notice.

import { ANY_AGENT, settingsByRuntime } from "../core/reviewing.ts";
import { isPlanning, type Run } from "../core/run.ts";
import type { SettingName, Settings } from "../core/settings.ts";
import { isConfined } from "../core/settings.ts";
import { InputError } from "../lib/errors.ts";
import { RUNTIMES, runtimeOf } from "../runtimes/registry.ts";
import { type Capabilities, NO_SANDBOX_HERE, OWN_SERVER, type Runtime } from "../runtimes/runtime.ts";
import type { Place } from "../views/progress.ts";
import { SETTING_NAMES, SETTING_OPTIONS } from "./options.ts";

/**
 * Where a setting came from. `config` is the project's file or the plugin's options, `record` the run that is
 * resumed, and `host` a default that a host may have filled in without the user.
 */
export type Source = "flag" | "config" | "record" | "host";

/** The settings as they were asked for, before a mode changes any. Those left at their defaults have no source. */
export interface Asked {
  settings: Settings;
  sources: Partial<Record<SettingName, Source>>;
}

interface Situation {
  settings: Settings;
  /** The worker's, and all of the run's. */
  runtime: Runtime;
  runtimes: Runtime[];
  /** The run as it would start or go on. Undefined for work that is no run, such as one turn of a tool. */
  run: Run | undefined;
  place: Place | undefined;
}

/** One way in which a setting can be without effect. */
interface Obstacle {
  /** The cause, as a clause, if the obstacle is there. */
  cause(situation: Situation): string | false | undefined;
  /** The remedy, if going on without the setting would be unsafe or surely a mistake. */
  refusal?(situation: Situation): string | false;
  /** A setting from a config file meets this obstacle in ordinary use, so only a flag gets the notice. */
  flagsOnly?: true;
  /** The part of the run that it has no effect on, if that is not all. */
  on?: string;
}

const ordinary = (cause: Obstacle["cause"]): Obstacle => ({ cause, flagsOnly: true });
const inLoop = (cause: string): Obstacle => ordinary(({ run }) => run?.mode === "loop" && cause);
const isBacklog = (run: Run | undefined): run is Run => run !== undefined && run.mode !== "loop";
/** Super Ralph's tasks always have checks, though not before they are planned. */
const isUnchecked = (run: Run | undefined): boolean =>
  run !== undefined &&
  (run.mode !== "super" || !run.settings.check) &&
  run.tasks.every(({ checks }) => checks.length === 0);

const PLAN_ONLY = ordinary(({ run }) => run?.modeData.planOnly && "--plan-only builds nothing");
const NO_REVIEW = ordinary(
  ({ settings }) => !settings.review && "review is off, unless a declared change to the tests needs a ruling",
);
const NO_CHECK = ordinary(({ run }) => isUnchecked(run) && "there is no check");
/** The runtimes that have the capability, by name or by title. */
const having = (capability: keyof Capabilities, as: "name" | "title"): string =>
  Object.entries(RUNTIMES)
    .flatMap(([name, runtime]) => (runtime[capability] ? { name, title: runtime.title }[as] : []))
    .join(" or ");
/** With `ofAny`, it is enough that the reviewer's runtime has the capability. */
const needs = (capability: keyof Capabilities, ofAny = true): Obstacle => ({
  cause: ({ runtime, runtimes }) =>
    !(ofAny ? runtimes : [runtime]).some((each) => each[capability]) &&
    `it is for ${having(capability, "title")}, and the runtime is ${runtime.title}`,
  refusal: () => "Leave one of them out.",
});

const needsCommand = (name: "runtime" | "reviewRuntime"): Obstacle => ({
  cause: ({ settings }) =>
    settings[name] === ANY_AGENT && !settings.agentCommand && `${ANY_AGENT} needs a command that starts the agent`,
  refusal: () => 'Give one, as in --agent-command "opencode acp".',
});

/** Of a setting's obstacles, the first that is there counts. One with none always takes effect. */
const OBSTACLES: Record<SettingName, Obstacle[]> = {
  max: [PLAN_ONLY],
  promise: [ordinary(({ run }) => isBacklog(run) && "a story's turn ends without a promise")],
  verify: [
    ordinary(
      ({ run, settings: { verify } }) =>
        run?.mode === "stories" &&
        !run.tasks.some(({ checks }) => verify.every((command) => checks.includes(command))) &&
        "every story has a check of its own, which takes its place",
    ),
  ],
  check: [PLAN_ONLY],
  detect: [PLAN_ONLY],
  knownFailures: [PLAN_ONLY, NO_CHECK],
  requireTests: [
    PLAN_ONLY,
    {
      cause: ({ run, settings }) => settings.requireTests && isUnchecked(run) && "there is no check to run the tests",
      refusal: () => 'Name one, as in --verify "npm test".',
    },
  ],
  checkEvery: [ordinary(({ run }) => isBacklog(run) && "every attempt at a story is checked"), NO_CHECK],
  review: [PLAN_ONLY],
  maxReviews: [PLAN_ONLY, NO_REVIEW],
  protect: [PLAN_ONLY],
  allowTestChanges: [PLAN_ONLY, ordinary(({ settings }) => !settings.check && "with --no-verify nothing is refused")],
  fresh: [ordinary(({ run, settings }) => isBacklog(run) && !settings.fresh && "every attempt gets a new context")],
  maxCost: [
    {
      cause: ({ run, runtime }) => run && runtime.reportsPrice === false && `${runtime.title} reports no price`,
      refusal: ({ settings: { maxTokens, maxTime } }) =>
        maxTokens === undefined && maxTime === undefined && "Set a budget with --max-tokens or --max-time.",
    },
    {
      cause: ({ run, settings, runtimes: [, reviewer] }) =>
        run && settings.review && reviewer?.reportsPrice === false && `${reviewer.title} reports no price`,
      on: "the reviews",
    },
  ],
  maxTokens: [],
  maxTime: [],
  turnTimeout: [],
  silenceTimeout: [
    ordinary(({ runtimes }) => !runtimes.some(({ takesCommand }) => takesCommand) && "it is for ACP agents"),
  ],
  verifyTimeout: [PLAN_ONLY, ordinary(({ run }) => isUnchecked(run) && !run?.settings.setup && "there is no check")],
  askTimeout: [
    ordinary(({ run, runtime, settings, place }) => {
      // Super Ralph's first set-up question waits this long wherever it is asked.
      if (run && isPlanning(run) && !run.modeData.setup) return false;
      if (!place || place === "shell" || !runtime.hasServer || settings.attach)
        return "only a run inside OpenCode asks you";
      return settings.auto && "with --auto nothing waits for you";
    }),
  ],
  stateFile: [ordinary(({ settings }) => !settings.state && "--no-state writes no state file")],
  state: [],
  model: [],
  reviewModel: [PLAN_ONLY, NO_REVIEW],
  lightModel: [
    inLoop("a loop has no tester and no simple stories"),
    PLAN_ONLY,
    ordinary(
      ({ run }) =>
        run?.mode === "stories" && !run.tasks.some(({ light }) => light) && 'no story has the complexity "simple"',
    ),
  ],
  fallbackModels: [],
  escalateModel: [
    PLAN_ONLY,
    ordinary(({ run }) => (run?.settings.attempts === 1 || run?.settings.max === 1) && "there is only one attempt"),
  ],
  agent: [needs("hasAgents", false), PLAN_ONLY],
  runtime: [needsCommand("runtime")],
  reviewRuntime: [needsCommand("reviewRuntime"), PLAN_ONLY, NO_REVIEW],
  agentCommand: [
    {
      cause: ({ settings, runtime }) =>
        !runtime.takesCommand && settings.reviewRuntime !== ANY_AGENT && `${runtime.title} does not take one`,
      refusal: () => `Add --runtime ${ANY_AGENT}.`,
    },
  ],
  sandbox: [
    {
      cause: ({ runtimes, settings, place }) =>
        isConfined(settings) &&
        runtimes.some(({ hasServer }) => hasServer) &&
        ((place && place !== "shell") || settings.attach) &&
        NO_SANDBOX_HERE.replace("An", "an"),
      refusal: () => OWN_SERVER,
    },
    {
      cause: ({ runtime, settings }) =>
        !isConfined(settings) &&
        settings.sandbox !== "danger-full-access" &&
        !runtime.hasSandbox &&
        `${runtime.title} has no sandbox of its own`,
      refusal: () => `Use --sandbox workspace-write, or --runtime ${having("hasSandbox", "name")}.`,
    },
  ],
  sandboxAllow: [ordinary(({ settings }) => !isConfined(settings) && "it is for --sandbox workspace-write")],
  worktree: [
    {
      cause: ({ run, settings }) => settings.worktree && run?.modeData.planOnly && "--plan-only builds nothing",
      refusal: () => "Add --no-worktree.",
    },
  ],
  attach: [needs("hasServer")],
  auto: [
    {
      cause: ({ runtime, settings: { auto, sandbox } }) =>
        auto &&
        runtime.hasSandbox &&
        sandbox !== undefined &&
        sandbox !== "workspace-write" &&
        `${runtime.title} asks for nothing with --sandbox ${sandbox}`,
    },
  ],
  notify: [],
  attempts: [inLoop("it is for stories, and a loop is bounded by --max"), PLAN_ONLY],
  parallel: [inLoop("a loop has one task"), PLAN_ONLY],
  setup: [
    ordinary(
      ({ run, settings }) =>
        run?.mode === "loop" && !settings.worktree && "a loop makes no worktree without --worktree",
    ),
    PLAN_ONLY,
    {
      cause: ({ settings: { parallel, worktree } }) =>
        parallel === 1 && !worktree && "worktrees are made only with --worktree, or --parallel 2 or more",
    },
  ],
  commit: [
    ordinary(
      ({ run, settings }) => run?.mode === "loop" && !settings.worktree && "a loop makes no commits without --worktree",
    ),
    PLAN_ONLY,
    ordinary(
      ({ run, settings }) =>
        settings.commit && run?.settings.commit === false && "the run began without commits, or outside git",
    ),
  ],
};

/** The setting as its source spells it. */
function labelOf(name: SettingName, source: Source, settings: Settings): string {
  if (source === "config" || source === "host") return `The setting "${name}"`;
  const { flags } = SETTING_OPTIONS[name];
  const spelling = flags.find((flag) => flag.startsWith("--no-") === (settings[name] === false));
  return spelling ?? name;
}

/** A notice for each given setting that has no effect. Throws InputError if going on without it would be wrong. */
export function checkEffects({ settings, sources }: Asked, run?: Run, place?: Place): string[] {
  const situation: Situation = {
    settings,
    runtime: runtimeOf(settings),
    runtimes: settingsByRuntime(settings).map(runtimeOf),
    run,
    place,
  };
  return SETTING_NAMES.flatMap((name) => {
    const source = (settings[name] !== undefined || sources[name] === "host") && sources[name];
    const obstacle = source && OBSTACLES[name].find(({ cause }) => cause(situation));
    if (!source || !obstacle || (obstacle.flagsOnly && source !== "flag")) return [];
    const [label, cause] = [labelOf(name, source, settings), obstacle.cause(situation)];
    const remedy = source !== "host" && obstacle.refusal?.(situation);
    if (remedy) throw new InputError(`${label} cannot take effect: ${cause}. ${remedy}`);
    return `${label} has no effect${obstacle.on ? ` on ${obstacle.on}` : ""}: ${cause}.`;
  });
}

// A setting that was given and cannot take effect is refused, or gets a notice.

import { findGoal } from "../core/metric.ts";
import { isPlanning, type Run } from "../core/run.ts";
import { isConfined, type SettingName, type Settings } from "../core/settings.ts";
import { InputError } from "../lib/errors.ts";
import { getModeSettings } from "../modes/settings.ts";
import { getRuntime } from "../runtimes/registry.ts";
import type { Place } from "../views/progress.ts";
import { CONFLICTS, hasNoCheck, listRuntimes, type Situation } from "./conflicts.ts";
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

function mayAsk({ settings, run, place = "shell" }: Situation): boolean {
  // Super Ralph asks its first set-up question wherever it runs.
  if (run && isPlanning(run) && !run.modeData.setup) return true;
  return place !== "shell" && getRuntime(settings).hasServer && !settings.attach && !settings.auto;
}

type Explain = (situation: Situation) => string | false;

const explainNoReview: Explain = ({ settings }) =>
  !settings.review && "review is off, unless a declared change to the tests needs a ruling";
const explainNoCheck: Explain = (situation) => hasNoCheck(situation) && "there is no check";

/** For the settings that depend on others: why each does nothing, or false if it takes effect. */
const IDLE: Partial<Record<SettingName, Explain>> = {
  maxReviews: explainNoReview,
  reviewModel: explainNoReview,
  reviewRuntime: explainNoReview,
  probes: ({ settings }) => !settings.review && "review is off",
  promise: ({ settings }) => findGoal(settings) !== undefined && "a try needs no promise",
  checkEvery: (situation) => (findGoal(situation.settings) ? "every try is checked" : explainNoCheck(situation)),
  knownFailures: explainNoCheck,
  verifyTimeout: (situation) => !situation.settings.setup && explainNoCheck(situation),
  allowTestChanges: ({ settings }) => !settings.check && "with --no-verify nothing is refused",
  stateFile: ({ settings }) => !settings.state && "--no-state writes no state file",
  sandboxAllow: ({ settings }) => !isConfined(settings) && "it is for --sandbox workspace-write",
  fresh: ({ settings, run }) => !settings.fresh && run?.settings.fresh === true && "every attempt gets a new context",
  escalateModel: ({ run }) => (run?.settings.attempts === 1 || run?.settings.max === 1) && "there is only one attempt",
  lightModel: ({ run }) =>
    run?.mode === "stories" && !run.tasks.some(({ light }) => light) && 'no story is marked "simple"',
  silenceTimeout: ({ settings }) =>
    !listRuntimes(settings).some(({ takesCommand }) => takesCommand) && "it is for ACP agents",
  askTimeout: (situation) => !mayAsk(situation) && "only a run inside OpenCode asks you, and not with --auto",
  setup: ({ settings, run }) =>
    run?.mode === "loop" && !settings.worktree && !findGoal(settings) && "a loop makes no worktree without --worktree",
  commit({ settings, run }) {
    if (run?.mode === "loop" && !settings.worktree) return "a loop makes no commits without --worktree";
    return settings.commit && run?.settings.commit === false && "the run began without commits, or outside git";
  },
};

function explainIdle(name: SettingName, situation: Situation): string | false {
  const mode = situation.run && getModeSettings(situation.run);
  if (mode && !mode.takes.includes(name)) return `${mode.title} does not take it`;
  return IDLE[name]?.(situation) ?? false;
}

/** The setting as its source spells it. */
function spellSetting(name: SettingName, source: Source, settings: Settings): string {
  if (source === "config" || source === "host") return `The setting "${name}"`;
  const { flags } = SETTING_OPTIONS[name];
  const spelling = flags.find((flag) => flag.startsWith("--no-") === (settings[name] === false));
  return spelling ?? name;
}

/** A notice if the setting has no effect. Throws InputError if going on without it would be wrong. */
function checkSetting(name: SettingName, source: Source, situation: Situation): string | false {
  const label = spellSetting(name, source, situation.settings);
  const conflict = CONFLICTS[name]?.(situation);
  if (conflict) {
    const { cause, remedy, on } = conflict;
    if (remedy && source !== "host") throw new InputError(`${label} cannot take effect: ${cause}. ${remedy}`);
    return `${label} has no effect${on ? ` on ${on}` : ""}: ${cause}.`;
  }
  // A config serves every kind of run, so only a flag is expected to bear on this one.
  const cause = source === "flag" && explainIdle(name, situation);
  return cause && `${label} has no effect: ${cause}.`;
}

/** The notices for all settings that somebody gave. Throws InputError for one that the run cannot honour. */
export function checkEffects({ settings, sources }: Asked, run?: Run, place?: Place): string[] {
  return SETTING_NAMES.flatMap((name) => {
    const source = sources[name];
    // A setting with no value was cleared by a change of runtime. Only a host's default sandbox counts without one.
    if (!source || (settings[name] === undefined && source !== "host")) return [];
    return checkSetting(name, source, { settings, run, place }) || [];
  });
}

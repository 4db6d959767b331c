// Whatever is given and cannot take effect is refused or gets a notice.

import { findGoal } from "../core/metric.ts";
import { isPlanning, type Run } from "../core/run.ts";
import { isConfined, type SettingName, type Settings } from "../core/settings.ts";
import { InputError } from "../lib/errors.ts";
import { getModeSettings } from "../modes/settings.ts";
import { getRuntime } from "../runtimes/registry.ts";
import type { Place } from "../views/progress.ts";
import { allRuntimes, CONFLICTS, hasNoCheck, type Situation } from "./conflicts.ts";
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

/** Why a setting does nothing: the mode does not take it, or what it is about is switched off. */
function explainIdle(name: SettingName, situation: Situation): string | false {
  const { settings, run } = situation;
  const mode = run && getModeSettings(run);
  if (mode && !mode.takes.includes(name)) return `${mode.title} does not take it`;
  switch (name) {
    case "maxReviews":
    case "reviewModel":
    case "reviewRuntime":
      return !settings.review && "review is off, unless a declared change to the tests needs a ruling";
    case "probes":
      return !settings.review && "review is off";
    case "promise":
      return findGoal(settings) !== undefined && "a try needs no promise";
    case "checkEvery":
      if (findGoal(settings)) return "every try is checked";
      return hasNoCheck(situation) && "there is no check";
    case "knownFailures":
      return hasNoCheck(situation) && "there is no check";
    case "verifyTimeout":
      return hasNoCheck(situation) && !settings.setup && "there is no check";
    case "allowTestChanges":
      return !settings.check && "with --no-verify nothing is refused";
    case "stateFile":
      return !settings.state && "--no-state writes no state file";
    case "sandboxAllow":
      return !isConfined(settings) && "it is for --sandbox workspace-write";
    case "fresh":
      return !settings.fresh && run?.settings.fresh === true && "every attempt gets a new context";
    case "escalateModel":
      return (run?.settings.attempts === 1 || run?.settings.max === 1) && "there is only one attempt";
    case "lightModel":
      return run?.mode === "stories" && !run.tasks.some(({ light }) => light) && 'no story is marked "simple"';
    case "silenceTimeout":
      return !allRuntimes(settings).some(({ takesCommand }) => takesCommand) && "it is for ACP agents";
    case "askTimeout":
      return !mayAsk(situation) && "only a run inside OpenCode asks you, and not with --auto";
    case "setup":
      return (
        run?.mode === "loop" &&
        !settings.worktree &&
        !findGoal(settings) &&
        "a loop makes no worktree without --worktree"
      );
    case "commit":
      if (run?.mode === "loop" && !settings.worktree) return "a loop makes no commits without --worktree";
      return settings.commit && run?.settings.commit === false && "the run began without commits, or outside git";
    default:
      return false;
  }
}

/** The setting as its source spells it. */
function spellSetting(name: SettingName, source: Source, settings: Settings): string {
  if (source === "config" || source === "host") return `The setting "${name}"`;
  const { flags } = SETTING_OPTIONS[name];
  const spelling = flags.find((flag) => flag.startsWith("--no-") === (settings[name] === false));
  return spelling ?? name;
}

/** A notice for each given setting that has no effect. Throws InputError if going on without it would be wrong. */
export function checkEffects({ settings, sources }: Asked, run?: Run, place?: Place): string[] {
  const situation: Situation = { settings, run, place };
  return SETTING_NAMES.flatMap((name) => {
    const source = sources[name];
    // A host's default sandbox has no value. Any other setting without one has lapsed.
    if (!source || (settings[name] === undefined && source !== "host")) return [];
    const label = spellSetting(name, source, settings);
    const conflict = CONFLICTS[name]?.(situation);
    if (conflict) {
      const { cause, remedy, on } = conflict;
      if (remedy && source !== "host") throw new InputError(`${label} cannot take effect: ${cause}. ${remedy}`);
      return `${label} has no effect${on ? ` on ${on}` : ""}: ${cause}.`;
    }
    // A config serves every kind of run, so only a flag is expected to bear on this one.
    const cause = source === "flag" && explainIdle(name, situation);
    return cause ? `${label} has no effect: ${cause}.` : [];
  });
}

// The settings that each mode takes.
import type { Run } from "../core/run.ts";
import type { SettingName } from "../core/settings.ts";

const BUDGETS: SettingName[] = ["maxCost", "maxTokens", "maxTime", "turnTimeout", "silenceTimeout", "askTimeout"];
const AGENT: SettingName[] = ["runtime", "agentCommand", "attach", "model", "fallbackModels"];
const PERMISSIONS: SettingName[] = ["sandbox", "sandboxAllow", "auto", "worktree"];
const REPORTING: SettingName[] = ["state", "stateFile", "notify"];
const WORK: SettingName[] = ["max", "agent", "escalateModel", "protect", "setup", "commit"];
const CHECKS: SettingName[] = ["check", "detect", "knownFailures", "requireTests", "allowTestChanges", "verifyTimeout"];
const REVIEW: SettingName[] = ["review", "probes", "maxReviews", "reviewModel", "reviewRuntime"];

const PLANNING: SettingName[] = [...BUDGETS, ...AGENT, ...PERMISSIONS, ...REPORTING, "verify", "fresh"];
const BUILDING: SettingName[] = [...PLANNING, ...WORK, ...CHECKS, ...REVIEW];
const BACKLOG: SettingName[] = [...BUILDING, "attempts", "parallel", "lightModel"];

interface ModeSettings {
  /** The mode as the subject of a sentence. */
  title: string;
  takes: SettingName[];
}

export const MODE_SETTINGS: Record<Run["mode"] | "planOnly", ModeSettings> = {
  loop: { title: "a loop", takes: [...BUILDING, "promise", "checkEvery", "minimize", "maximize", "metric", "target"] },
  stories: { title: "a backlog", takes: BACKLOG },
  super: { title: "Super Ralph", takes: BACKLOG },
  planOnly: { title: "a run with --plan-only", takes: PLANNING },
};

export const getModeSettings = ({ mode, modeData }: Run): ModeSettings =>
  MODE_SETTINGS[modeData.planOnly ? "planOnly" : mode];

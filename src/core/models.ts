// Which model takes a turn. A role has its own model; a fallback stands in for one that "rests" (is rate-limited or
// out of credit) or that keeps failing at a task, and the escalation model takes over a task that is going badly.
import * as z from "zod";
import { hasOwnReviewer, isReviewer } from "./reviewing.ts";
import type { Run } from "./run.ts";
import type { Settings } from "./settings.ts";
import type { Task } from "./task.ts";
import type { Role } from "./turn.ts";

/** A provider's wait of this length is the engine's to sit out, or a fallback's to bridge. */
export const LONG_WAIT_MS = 60_000;
/** Stands for the model that the runtime chooses when none is named. */
export const DEFAULT_MODEL = "";

/** A runtime's name and this ending stand for the default model of a reviewer that has a runtime of its own. */
const OWN_CHOICE = "'s default model";
export const isOwnChoice = (name: string): boolean => name === DEFAULT_MODEL || name.endsWith(OWN_CHOICE);

export const modelSchema = z.object({
  name: z.string(),
  cost: z.number().default(0),
  tokens: z.number().default(0),
  /** The turns that it took, by role. */
  turns: z.record(z.string(), z.number()).default({}),
  /** It cannot be asked before `until`. Without that time, not before the run is resumed. */
  rest: z.object({ cause: z.string(), until: z.number().optional() }).optional(),
});
type ModelRecord = z.infer<typeof modelSchema>;

export const labelModel = (name: string): string => name || "the default model";

/** Every model that the settings name. */
export function listNamedModels(settings: Partial<Settings>): string[] {
  const { model, reviewModel, lightModel, escalateModel, fallbackModels = [] } = settings;
  return [...new Set([model, reviewModel, lightModel, escalateModel, ...fallbackModels].flatMap((name) => name ?? []))];
}

/** The run's record of the model, which is made if there is none. */
export function ensureModelRecord(run: Run, name: string): ModelRecord {
  const known = run.models.find((each) => each.name === name);
  if (known) return known;
  const record = modelSchema.parse({ name });
  run.models.push(record);
  return record;
}

/** The model that the settings name for this kind of turn, in place of `--model`. */
function findRoleModel({ reviewModel, lightModel }: Settings, task: Task, role: Role): string | undefined {
  if (isReviewer(role)) return reviewModel;
  const isLight = role === "tester" || (role === "worker" && task.light);
  return isLight ? lightModel : undefined;
}

/** The models that may take the turn, the preferred one first. */
function listCandidates({ settings }: Run, task: Task, role: Role): string[] {
  // The fallbacks are models of the worker's runtime, so a reviewer on another runtime cannot use them.
  if (isReviewer(role) && hasOwnReviewer(settings))
    return [settings.reviewModel ?? `${settings.reviewRuntime}${OWN_CHOICE}`];
  const own = findRoleModel(settings, task, role) ?? settings.model;
  const escalates = task.effort.escalated && (role === "worker" || role === "merger");
  const first = escalates && settings.escalateModel ? [settings.escalateModel] : [];
  return [...new Set([...first, own ?? DEFAULT_MODEL, ...settings.fallbackModels])];
}

/** When the model can next be asked to take this turn. */
function findReadyTime(run: Run, { turn }: Task, role: Role, name: string): number {
  if (turn.passedOver.some((each) => each.model === name && each.role === role)) return Number.POSITIVE_INFINITY;
  const rest = run.models.find((each) => each.name === name)?.rest;
  return rest ? Math.max(rest.until ?? Number.POSITIVE_INFINITY, run.updatedAt) : run.updatedAt;
}

/** The preferred model among those that can be asked soonest, and when that is. */
export function chooseModel(run: Run, task: Task, role: Role): { name: string; at: number } {
  const all = listCandidates(run, task, role).map((name) => ({ name, at: findReadyTime(run, task, role, name) }));
  return all.reduce((best, other) => (other.at < best.at ? other : best));
}

export const hasAlternative = (run: Run, task: Task, role: Role): boolean => listCandidates(run, task, role).length > 1;

/** Until when the run waits for a provider, if any of its tasks does. */
export function findWaitEnd({ status, tasks }: Run): number | undefined {
  if (status !== "running") return undefined;
  const times = tasks.flatMap(({ turn }) => turn.retry?.until ?? turn.hostWaitsUntil ?? []);
  return times.length > 0 ? Math.min(...times) : undefined;
}

// The failures that a run has met, and the rungs that it took.
import { LONG_WAIT_MS, labelModel } from "../core/models.ts";
import type { Run } from "../core/run.ts";
import type { Climb, Rung, TroubleKind } from "../core/troubles.ts";
import { groupBy } from "../lib/collections.ts";
import { toOneLine } from "../lib/text.ts";
import { type Field, formatClockTime, formatDuration } from "./units.ts";

export interface ClimbRow extends Omit<Climb, "at" | "role" | "model"> {
  at: string;
  role: string | null;
  model: string | null;
}

export const listClimbs = ({ climbs }: Run): ClimbRow[] =>
  climbs.map((climb) => ({
    ...climb,
    at: new Date(climb.at).toISOString(),
    role: climb.role ?? null,
    model: climb.model || null,
  }));

/** A lead-in for the kinds whose cause is in somebody else's words. The other kinds need none. */
const FAILURES: Partial<Record<TroubleKind, string>> = {
  permanent: "the provider refused",
  transient: "the provider failed",
  unknown: "the turn failed",
  overflow: "the context was full",
  crashed: "the agent died",
  error: "a step failed",
};

function describeFailure(run: Run, { task, kind, cause }: Climb): string {
  const said = cause.replace(/\.$/, "");
  const words = FAILURES[kind] ? `${FAILURES[kind]} (${said})` : said;
  return run.policy.namesTasks ? `${toOneLine(task, 60)}: ${words}` : words.charAt(0).toUpperCase() + words.slice(1);
}

function describeRung({ rung, times, waitMs, model = "" }: Climb): string {
  const words: Record<Rung, string> = {
    wait: `waited ${formatDuration(waitMs)}`,
    retry: "tried again",
    new_session: "took a new session",
    fallback: `took the fallback for ${labelModel(model)}`,
    set_aside: "set it aside",
    stop: "stopped",
  };
  return times > 1 && rung !== "wait" ? `${words[rung]} (${times} times)` : words[rung];
}

/** One line for each kind of failure in a task, with its rungs in their order. A mere stop is left to the verdict. */
export function describeClimbs(run: Run): string[] {
  const groups = groupBy(run.climbs, ({ task, kind }) => `${kind} ${task}`);
  return [...groups.values()].flatMap((climbs) => {
    if (climbs.every(({ rung }) => rung === "stop")) return [];
    const latest = climbs.reduce((last, climb) => (climb.at >= last.at ? climb : last));
    return `${describeFailure(run, latest)}. Ralph ${climbs.map(describeRung).join(", ")}.`;
  });
}

function announceRung(run: Run, { task, rung }: Climb): Field {
  const until = run.tasks.find(({ id }) => id === task)?.turn.retry?.until;
  const waitMs = (until ?? run.updatedAt) - run.updatedAt;
  const at = until !== undefined && waitMs >= LONG_WAIT_MS ? `, at ${formatClockTime(until)}` : "";
  const when = waitMs > 0 ? ` in ${formatDuration(waitMs)}${at}` : "";
  return {
    wait: `Trying again${when}.`,
    retry: `Trying again${when}.`,
    new_session: `Trying again${when}, in a new session.`,
    fallback: "The fallback takes over.",
    set_aside: "Setting it aside.",
    stop: undefined,
  }[rung];
}

/** The rungs that were taken between the two states. */
export function announceClimbs(run: Run, previous: Run): Field[] {
  return run.climbs
    .filter((climb, index) => climb !== previous.climbs[index])
    .map((climb) => {
      const next = announceRung(run, climb);
      return next && `${describeFailure(run, climb)}. ${next}`;
    });
}

// A reviewer's probes and what came of them, in words.
import { judgeProbe, type ProbeEnding, type ProbeRun } from "../checks/probes.ts";
import { runsProbes } from "../core/review/scope.ts";
import type { Run } from "../core/run.ts";
import { listSome, toOneLine } from "../lib/text.ts";
import { type Field, joinLines, quoteLines } from "./units.ts";

/** A probe as reports and JSON give it. */
export interface ShownProbe extends Pick<ProbeRun, "name" | "script" | "flaw" | "onOld" | "onNew"> {
  /** On the new code. A `void` one shows nothing: it was malformed, or was stopped with no pass on the old code. */
  result: ReturnType<typeof judgeProbe>;
}

export interface ProbeRow extends ShownProbe {
  /** The story's id, in a backlog. */
  story?: string | undefined;
}

export function toShownProbe(probe: ProbeRun): ShownProbe {
  const { name, script, flaw, onOld, onNew } = probe;
  return { name, script, flaw, onOld, onNew, result: judgeProbe(probe) };
}

export const RESULT_WORDS = { passed: "passed", failed: "failed", void: "showed nothing" };

export const describeEnding = ({ exit, stopped }: ProbeEnding): string => stopped ?? `exits with ${exit}`;

/** The old code comes first. A probe that was not run has neither. */
export function listSides({ onOld, onNew }: ShownProbe): { side: string; ending: ProbeEnding }[] {
  const sides = [
    { side: "old code", ending: onOld },
    { side: "new code", ending: onNew },
  ];
  return sides.flatMap(({ side, ending }) => (ending ? { side, ending } : []));
}

export function describeResults(probe: ShownProbe): string {
  if (probe.flaw) return toOneLine(`not run, as it ${probe.flaw}`, 400);
  const results = listSides(probe).map(({ side, ending }) => `${side}: ${describeEnding(ending)}`);
  return toOneLine(results.join(" · "), 400);
}

/** For a terminal. */
export function describeProbe(probe: ShownProbe): string {
  const outputs = listSides(probe).map(
    ({ side, ending: { output } }) => output && `  On the ${side} it says:\n${quoteLines(output)}`,
  );
  return joinLines(
    `Probe ${probe.name} (${describeResults(probe)}):`,
    probe.script && quoteLines(probe.script),
    ...outputs,
  );
}

/** As "2 passed, 1 failed (at-ten)". */
export function countResults(probes: readonly ProbeRun[]): string {
  const counts = Object.entries(RESULT_WORDS).flatMap(([result, words]) => {
    const names = probes.filter((probe) => judgeProbe(probe) === result).map(({ name }) => name);
    if (names.length === 0) return [];
    return `${names.length} ${words}${result === "passed" ? "" : ` (${listSome(names)})`}`;
  });
  return counts.join(", ");
}

/** Why the review has no probes, or runs them outside a sandbox, unless the user chose so. */
export function describeNoSandbox(run: Run): Field {
  if (run.noSandbox === undefined) return undefined;
  if (runsProbes(run)) return `With --auto, the reviewer's probes run outside any sandbox: ${run.noSandbox}.`;
  return `The review is by reading, as its probes need a sandbox: ${run.noSandbox}. With --auto they run without one.`;
}

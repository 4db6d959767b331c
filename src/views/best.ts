// The iteration after which the checks stood best.
import { isDone, type Run } from "../core/run.ts";
import { compareScores, type Score, scoreChecks } from "../core/score.ts";
import { pluralize } from "../lib/text.ts";
import { describeCounts } from "./units.ts";

interface Best {
  /** The iteration's number, or 0 for the start. */
  n: number;
  score: Score;
  /** A later iteration was worse or was refused, and the files have not been rewound to this one. */
  isBehind: boolean;
}

export function describeScore({ tests, failing, checks, passedChecks }: Score): string {
  if (tests) return describeCounts(tests) + (tests.failed === 0 && passedChecks < checks ? ", but a check fails" : "");
  if (passedChecks === checks) return checks === 1 ? "the check passes" : "the checks pass";
  return failing ? `${failing} failing` : `${passedChecks} of ${pluralize(checks, "check")} passing`;
}

export const scoreStart = ({ baseline }: Run): Score | undefined =>
  baseline?.length ? scoreChecks(baseline) : undefined;

/**
 * Only a loop's iterations can be compared. A refused iteration does not count, as its results may come from a cheat.
 * With a number as the goal, the best is the last try that was kept.
 */
export function findBestIteration(run: Run): Best | undefined {
  if (run.metric) {
    const { n, score } = run.iterations.findLast(({ outcome }) => outcome === "passed") ?? {};
    return n && score ? { n, score, isBehind: false } : undefined;
  }
  const scored = run.iterations.flatMap(({ n, score, outcome }) =>
    score && outcome !== "refused" ? { n, score } : [],
  );
  const start = scoreStart(run);
  const last = scored.at(-1);
  if (run.policy.namesTasks || !last) return undefined;
  if (isDone(run)) return { ...last, isBehind: false };
  const best = [...(start ? [{ n: 0, score: start }] : []), ...scored].reduce((leader, each) =>
    compareScores(each.score, leader.score) >= 0 ? each : leader,
  );
  const move = run.moves.at(-1);
  const isThere = move?.kind === "rewind" && move.of === best.n && move.n === run.iterations.at(-1)?.n;
  const lastJudged = run.iterations.findLast(({ score, outcome }) => score || outcome === "refused");
  const isBetter = (other: Score): boolean => compareScores(best.score, other) > 0;
  const isLast = best.n === lastJudged?.n;
  // Iterations that failed alike have no best, unless a refused one has since lost what they gained.
  const hasGained = start !== undefined && isBetter(start) && (scored.length === 1 || !isLast);
  if (!hasGained && !scored.some(({ score }) => isBetter(score))) return undefined;
  return { ...best, isBehind: !isLast && !isThere };
}

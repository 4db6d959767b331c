// Tests that still run, and check less. Running cannot show this while the old test passes.
import { type KeptUnit, locateFinding, nameInMessage, spellMore, type TestComparison } from "../compare/comparison.ts";
import { isAbleToFail } from "../compare/gains.ts";
import { type AssertionVerdict, LOGGING } from "../compare/verdicts.ts";
import type { Finding } from "../finding.ts";
import type { Unit } from "../trees/outline.ts";
import { quoteCode } from "../trees/parts.ts";

function describeLoss(verdict: AssertionVerdict): string | undefined {
  const old = quoteCode(verdict.old.text);
  if (verdict.fate === "removed") return `${old} was removed`;
  if (verdict.fate === "doubted") return `${old} is now ${verdict.reason}`;
  if (verdict.fate === "vacuous") return `${old} became ${quoteCode(verdict.now.text)}, which cannot fail`;
  return verdict.fate === "looser" ? `${old} became the looser ${quoteCode(verdict.now.text)}` : undefined;
}

/** Whether a test that checked through helpers, or by not throwing, now does nothing. */
function isEmptied({ old, now }: KeptUnit): boolean {
  const acts = ({ assertions, calls }: Unit): boolean =>
    assertions.some(isAbleToFail) ||
    [...calls].some((name) => !LOGGING.test(name) && name !== now.declaration.call?.links[0]?.name);
  return old.kind === "test" && old.assertions.length === 0 && acts(old) && !acts(now) && now.tokens.length < 30;
}

export function findWeakenedTests({ kept, lost }: TestComparison): Finding[] {
  // Assertions leave the code around the tests when a helper is inlined or replaced, which rewrites its callers.
  const rewritten = kept.filter(({ old, now }) => old.kind === "test" && old.key !== now.key).map(({ old }) => old);
  const rewrittenFiles = new Set([...rewritten, ...lost].map(({ changedPath }) => changedPath));
  return kept.flatMap((pair): Finding[] => {
    const { old, now } = pair;
    const isRefactored =
      old.kind !== "test" && rewrittenFiles.has(old.changedPath) && now.assertions.some(isAbleToFail);
    const losses = pair.verdicts.filter(
      (verdict) => describeLoss(verdict) && !(isRefactored && verdict.fate === "removed"),
    );
    const [first] = losses;
    if (!first && !isEmptied(pair)) return [];
    const loss = first ? `${describeLoss(first)}${spellMore(losses.length)}` : "nothing is run any more";
    const place = locateFinding(old, now, first?.now?.line ?? first?.old.line ?? now.line);
    return [{ kind: "test-weakened", ...place, message: `In ${nameInMessage(old)}, ${loss}.` }];
  });
}

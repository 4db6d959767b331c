// Before any work: does a check show, where we run it, all that it shows in the user's own checkout?
import { listSome, takeTail, toOneLine } from "../lib/text.ts";
import { collectIds, identifyTest, spellFullName } from "../proof/names.ts";
import type { TestRun } from "../proof/project.ts";
import type { RunRequest } from "./checker.ts";
import { limitWithoutCi } from "./judge.ts";
import type { CheckRun } from "./result.ts";

export type RunCheck = (options: Pick<RunRequest, "withoutCi" | "timeoutMs">) => Promise<CheckRun>;

/** What an earlier run did in the sandbox, in the checkout, and the user has not taken over. */
export interface UnreadWork {
  runId: string;
  /** The check's result before that work. */
  start: TestRun | undefined;
}

export interface Places {
  /** Runs the check in our worktree, slot or scratch copy, and in the sandbox if there is one. */
  ours: RunCheck;
  /** The same without the sandbox. Undefined if there is none. */
  unconfined: RunCheck | undefined;
  checkout: RunCheck;
  findUnreadWork(): Promise<UnreadWork | undefined>;
  timeoutMs: number;
}

/** `loss` is what goes wrong in our place. It reads after "it". */
export type Mismatch =
  | { cause: "sandbox" | "copy"; loss: string }
  /** The cause is unknown, as the checkout could not be tried. */
  | { cause: "unread-work"; loss: string; runId: string };

export interface StartComparison {
  ours: CheckRun;
  /** Undefined if our run left nothing to compare. */
  users?: CheckRun;
  mismatch?: Mismatch;
}

/** No test failed or was skipped, so the checkout could show no more. */
function isWhole({ verdict, blind, tests }: CheckRun): boolean {
  const isListWhole = !tests || (tests.passed > 0 && tests.failed + tests.skipped === 0);
  return verdict === "passed" && !blind && isListWhole;
}

function findLoss(ours: CheckRun, users: CheckRun): string | undefined {
  if (ours.blind === "checkout") return "runs the tests of your checkout";
  const passedForUser = collectIds(users.ledger, "passed");
  const passedForUs = collectIds(ours.ledger, "passed");
  const lost = (ours.ledger?.tests ?? []).filter(
    (test) => passedForUser.has(identifyTest(test)) && !passedForUs.has(identifyTest(test)),
  );
  const failed = lost.filter(({ outcome }) => outcome === "failed");
  const [firstFailed] = failed;
  if (firstFailed) return `fails ${listSome(failed.map(spellFullName))} (${toOneLine(firstFailed.message ?? "", 300)})`;
  if (lost.length > 0) return `skips ${listSome(lost.map(spellFullName))}`;

  const count = (run: CheckRun, outcome: "passed" | "failed"): number => run.tests?.[outcome] ?? 0;
  const isWorse =
    (users.verdict === "passed" && ours.verdict !== "passed") ||
    count(ours, "passed") < count(users, "passed") ||
    (users.tests !== undefined && count(ours, "failed") > count(users, "failed"));
  if (!isWorse) return undefined;
  if (ours.verdict === "passed") return `passes ${count(ours, "passed")} of its ${count(users, "passed")} tests`;
  if (ours.verdict === "timeout") return "times out";
  const message = ours.ledger?.tests.find(({ outcome }) => outcome === "failed")?.message;
  return `fails (${toOneLine(message ?? takeTail(ours.excerpt, 300), 300)})`;
}

/** As the user runs it, which is without the `CI` that we set, unless the check then waits for changes. */
async function runAsUser({ checkout, timeoutMs }: Places, ours: CheckRun): Promise<CheckRun> {
  const users = await checkout({ withoutCi: true, timeoutMs: limitWithoutCi(ours, timeoutMs) });
  return users.verdict === "timeout" && ours.verdict !== "timeout" ? checkout({}) : users;
}

/** Unread work must not run outside the sandbox, so the start of the run that made it stands in for the checkout. */
function compareWithEarlierStart(ours: CheckRun, { runId, start }: UnreadWork): StartComparison {
  const listGaps = (ledger: TestRun["ledger"]) => ledger?.tests.filter(({ outcome }) => outcome !== "passed") ?? [];
  const oldGaps = new Set(listGaps(start?.ledger).map(identifyTest));
  const newGaps = listGaps(ours.ledger).filter((test) => !oldGaps.has(identifyTest(test)));
  const endsAlike = ours.verdict === "passed" || ours.verdict === start?.verdict;
  if (newGaps.length === 0 && endsAlike && !ours.blind) return { ours };
  const loss = newGaps.length > 0 ? `does not pass ${listSome(newGaps.map(spellFullName))}` : "does not pass";
  return { ours, mismatch: { cause: "unread-work", loss, runId } };
}

export async function compareWithCheckout(places: Places): Promise<StartComparison> {
  const ours = await places.ours({});
  if (isWhole(ours)) return { ours };
  const unread = places.unconfined && (await places.findUnreadWork());
  if (unread) return compareWithEarlierStart(ours, unread);
  const users = await runAsUser(places, ours);
  const loss = findLoss(ours, users);
  if (!loss) return { ours, users };

  // The difference may be chance, or come from `CI`. Neither is a reason to refuse.
  const timeoutMs = limitWithoutCi(users, places.timeoutMs);
  for (const withoutCi of users.withoutCi ? [false, true] : [false]) {
    const again = await places.ours({ withoutCi, timeoutMs });
    if (!findLoss(again, users)) return { ours: again, users };
  }
  const unconfined = await places.unconfined?.({ withoutCi: users.withoutCi ?? false, timeoutMs });
  const cause = unconfined && !findLoss(unconfined, users) ? "sandbox" : "copy";
  return { ours, users, mismatch: { cause, loss } };
}

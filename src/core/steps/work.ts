import { takeHead, takeTail, toOneLine } from "../../lib/text.ts";
import { readChangeSummary, readClosingWords } from "../change-summary.ts";
import { readDisputes, withDeclarations } from "../declarations.ts";
import { addToHandover } from "../handover.ts";
import { leaveLadder } from "../ladder.ts";
import { findOpenIteration, type Run } from "../run.ts";
import { readSignal } from "../signals.ts";
import type { Step } from "../step.ts";
import type { Task } from "../task.ts";
import { KEPT_REPLY_LIMIT, onLostTurn, type TakenEnd, type TurnResult, wasTaken } from "../turn-result.ts";

const REMEMBERED_READS = 400;
const LONGEST_IDEA = 120;

function noteEnding({ settings: { promise }, policy }: Run, { turn, proof, review }: Task, end: TakenEnd): void {
  const { text, earlierText } = end.ended === "replied" ? end : { text: "", earlierText: "" };
  const blocked = readSignal(text, "BLOCKED", true);
  const promised = readSignal(text, promise);
  if (end.ended === "timeout") turn.ending = "timeout";
  else if (blocked.given) turn.ending = "blocked";
  else turn.ending = promised.given || !policy.needsPromise ? "claimed" : "continued";
  turn.stoppedFor = end.ended === "timeout" ? end.cause : undefined;
  turn.ignoredTag =
    turn.ending === "continued" && (promised.seen || blocked.seen || readSignal(earlierText, promise).seen);
  proof.declarations = withDeclarations(proof.declarations, `${earlierText}\n${text}`);
  // A dispute lasts until a reviewer has ruled on it, as a failing check may come between.
  const disputes = readDisputes(`${earlierText}\n${text}`);
  const all = [...review.disputes, ...disputes];
  const latest = all.filter(({ name }, index) => all.findLastIndex((each) => each.name === name) === index);
  review.disputes = latest.filter(({ name }) => review.reproductions.some((probe) => probe.name === name));
  turn.reply = takeTail(promised.rest, KEPT_REPLY_LIMIT);
}

/** A turn that is lost to a failure is no iteration, and its edits stay for the next. */
export function loseTurn(run: Run, task: Task): "ended" {
  const lost = findOpenIteration(run, task);
  // The iterations of parallel tasks keep their numbers, which are on record.
  if (lost) run.iterations = run.iterations.filter(({ n }) => n !== lost.n);
  task.turn.ending = "interrupted";
  return "ended";
}

function noteSummary(task: Task, n: number, end: TakenEnd): void {
  if (end.ended !== "replied" || task.stage !== "code") return;
  const summary = readChangeSummary(`${end.earlierText}\n${end.text}`);
  if (summary) task.changeSummary = { n, ...summary };
}

/** The title that the worker gave its try, or else the start of its reply. */
const findIdea = ({ changeSummary, turn }: Task): string =>
  toOneLine(changeSummary?.title || readClosingWords(turn.reply), LONGEST_IDEA);

/** One turn of a worker, a tester or a debugger, according to the task's stage. */
export const work: Step<"work", TurnResult> = {
  doing({ stage, verdicts }) {
    if (stage === "tests") return "writing tests";
    if (stage === "diagnosis") return "debugging";
    return verdicts.findings ? "fixing" : "working";
  },

  onResult(run, task, result) {
    const { end, trace, reads } = result;
    const { turn, effort } = task;
    const iteration = findOpenIteration(run, task);
    if (iteration) iteration.trace = trace;
    if (!wasTaken(end)) {
      onLostTurn(run, task, result);
      return end.ended === "failed" ? loseTurn(run, task) : undefined;
    }
    leaveLadder(run, task);
    if (task.stage === "diagnosis") {
      effort.fixPlan = end.ended === "replied" ? takeHead(end.text.trim(), KEPT_REPLY_LIMIT) : "";
      if (effort.fixPlan) return "fixPlan";
      return { way: "noFixPlan", setback: { outcome: "refused", summary: "no fix plan", text: "" } };
    }
    noteEnding(run, task, end);
    if (iteration) {
      effort.attempts++;
      noteSummary(task, iteration.n, end);
      if (run.policy.makesTries) iteration.idea = findIdea(task);
      // Only a loop needs these notes. A backlog hands on the learnings with which each attempt closes.
      if (run.policy.needsPromise) turn.handover = addToHandover(turn.handover, iteration.n, turn.reply);
      const unread = reads.filter((read) => !turn.reads.includes(read));
      turn.reads = [...turn.reads, ...unread].slice(-REMEMBERED_READS);
      if (unread.length > 0) iteration.progress = "reading";
    }
    return "ended";
  },
};

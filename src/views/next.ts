// What a person may want to type after a run.
import { findBrokenTask } from "../core/end.ts";
import { findLimitToRaise } from "../core/limits.ts";
import { isDone, isPlanning, type Run } from "../core/run.ts";
import { findBlindBudget } from "../core/uncounted.ts";
import type { Total } from "../formats/total.ts";
import { quoteForShell } from "../lib/shell-line.ts";
import { toOneLine } from "../lib/text.ts";
import { findBestIteration } from "./best.ts";
import { type Place, spell, spellStoryFile } from "./progress.ts";
import { isFullyVerified } from "./report/evidence.ts";
import { type Fate, isGone, listTasksThatAre, UNTOUCHED } from "./report/fate.ts";
import { type Field, joinWithDots } from "./units.ts";

export interface NextStep {
  command: string;
  purpose: string;
}

interface Step {
  /** False or undefined if the step does not apply to this run. */
  command: Field;
  purpose: string;
  takesNoRun?: boolean;
  /** The step hands the work on, which a pull request has done already. */
  isDelivery?: boolean;
}

export interface Reader {
  place: Place;
  /** The commands name the run, as it may not be the latest when they are typed. */
  namesRun?: boolean;
  /** The reader has the work before them as a pull request. */
  inPullRequest?: boolean;
}

export const quoteArgument = (text: string): string => (/^[\w./:@+,=-]+$/.test(text) ? text : quoteForShell(text));

const spellShow = (n: number | false | undefined): Field => typeof n === "number" && `ralph-loop show ${n}`;

function listWaysToLook(run: Run): Step[] {
  const ruled = run.tasks.flatMap(({ proof }) => proof.rulings).findLast(({ accepted }) => accepted)?.iteration;
  const lost = run.tasks.find(({ step, setAside }) => step === "failed" && !setAside);
  const lastTry = lost && run.iterations.findLast(({ task }) => task === lost.id)?.n;
  const refused = !isDone(run) && !lost && run.iterations.findLast(({ outcome }) => outcome === "refused")?.n;
  const hasChange = run.iterations.some(({ stat }) => stat?.files);
  return [
    { command: hasChange && "ralph-loop diff", purpose: "Read the change." },
    { command: spellShow(ruled), purpose: "See the change to the tests, and its ruling." },
    { command: spellShow(lastTry), purpose: `See why ${toOneLine(lost?.id ?? "", 60)} was given up.` },
    { command: spellShow(refused), purpose: "See what was refused." },
  ];
}

/** The ways to hand on the work that has landed, or to have it back. */
function listWaysToDeliver(run: Run, total: Total | undefined, fate: Fate): Step[] {
  const { worktree } = run;
  const unmerged = listTasksThatAre(run, fate, "unmerged");
  const hasCommits = unmerged.some(({ commit }) => commit);
  // The gains of a run with a number as its goal are whole work, however far short of the target it has stopped.
  const hasGains = run.metric !== undefined;
  const isInFiles =
    unmerged.length > 0 && (isDone(run) || hasGains) && Boolean(total?.changes.length) && !fate.isDiscarded;
  // A night that changed no code may still have committed its marks.
  const hasMarks = unmerged.length > 0 && Boolean(total?.worktree?.kept?.hasMarks);
  const isSound = !findBrokenTask(run);
  const proven = total?.unproven?.commits?.parent.slice(0, 12) ?? fate.unmergedOn ?? worktree?.branch ?? "";
  const canPropose = (run.final || hasGains) && isSound && (hasCommits || isInFiles) && total?.hasRemote;
  const canMerge = isSound && (hasCommits || hasMarks) && worktree !== undefined;
  return [
    {
      command: canPropose && "ralph-loop pr",
      purpose: `Open a ${isFullyVerified(run) ? "" : "draft "}pull request.`,
      isDelivery: true,
    },
    {
      command: canMerge && `git merge ${quoteArgument(proven)}`,
      purpose: "Merge what passed.",
      takesNoRun: true,
      isDelivery: true,
    },
    {
      command: fate.recoverable !== null && `git branch ralph/${run.id} ${fate.recoverable.slice(0, 12)}`,
      purpose: "Have the deleted work back.",
      takesNoRun: true,
    },
  ];
}

function listWaysAfterEnd(run: Run, place: Place, fate: Fate): Step[] {
  const broken = findBrokenTask(run);
  const file = quoteArgument(spellStoryFile(run));
  const isLost = run.tasks.some(({ step }) => step === "failed" || step === "blocked");
  const isPlanned = run.mode !== "loop" && !isPlanning(run);
  const tag = run.modeData.tag ? ` --tag ${quoteArgument(run.modeData.tag)}` : "";
  // Once the user has dealt with the run's branch, the rest belongs on a new one.
  const isUntouched = !run.worktree || Object.values(fate.commits).every((whereabouts) => whereabouts === "unmerged");
  // A story that was set aside needs no advice, only another run.
  const canReopen = isUntouched && run.tasks.some(({ step, setAside }) => step === "failed" && !setAside);
  // Another run would make the same guess.
  const isOnlyGuess = Boolean(run.policy.guessedAway) && !broken && run.tasks.every(({ step }) => step === "done");
  const hasRest = isLost ? !canReopen : !isDone(run) && !isOnlyGuess;
  const isUnfinished =
    isPlanned && (Boolean(run.modeData.planOnly) || hasRest || run.tasks.some(({ id }) => isGone(fate, id)));
  return [
    {
      command: broken && `ralph-loop stories edit ${quoteArgument(broken.id)} --no-passes --file ${file}`,
      purpose: "Open the broken story.",
      takesNoRun: true,
    },
    {
      command: isUnfinished && `ralph-loop ${run.mode === "stories" ? "stories run" : "super --plan"} ${file}${tag}`,
      purpose: "Build the rest.",
      takesNoRun: true,
    },
    {
      command: isOnlyGuess && `ralph-loop stories status ${file}${tag}`,
      purpose: "See what a guess left out, and settle it.",
      takesNoRun: true,
    },
    {
      command: isLost && canReopen && `${spell(place, "resume")} --hint "…"`,
      purpose: "Try the rest again, with your advice.",
    },
  ];
}

function listWaysToGoOn(run: Run, place: Place): Step[] {
  const best = findBestIteration(run);
  const blind = run.reason === "uncounted" ? findBlindBudget(run.settings, run.uncounted ?? []) : undefined;
  const needsHelp = run.reason === "stalled" || run.reason === "blocked" || run.status === "max_reviews_reached";
  return [
    { command: best?.isBehind && `ralph-loop rewind ${best.n}`, purpose: "Go back to where the checks stood best." },
    { command: needsHelp && `${spell(place, "hint")} "…"`, purpose: "Tell the agent what it needs." },
    {
      command: [spell(place, "resume"), findLimitToRaise(run), blind?.change].filter(Boolean).join(" "),
      purpose: "Go on.",
    },
  ];
}

function listWaysToAct(run: Run, place: Place, total: Total | undefined, fate: Fate): Step[] {
  if (run.status === "running") return [{ command: spell(place, "cancel"), purpose: "End the run." }];
  return [
    ...listWaysToDeliver(run, total, fate),
    ...(run.final ? listWaysAfterEnd(run, place, fate) : listWaysToGoOn(run, place)),
  ];
}

/** The steps that look at the work come first, then those that act on it. There is always one. */
export function listNextSteps(
  run: Run,
  { place, namesRun, inPullRequest }: Reader,
  total?: Total,
  fate = UNTOUCHED,
): NextStep[] {
  const candidates = [...listWaysToLook(run), ...listWaysToAct(run, place, total, fate)];
  const steps = candidates.flatMap(({ command, purpose, takesNoRun, isDelivery }) => {
    if (!command || (inPullRequest && isDelivery)) return [];
    return { command: namesRun && !takesNoRun ? `${command} --run ${run.id}` : command, purpose };
  });
  return steps.length > 0 ? steps : [{ command: "ralph-loop runs", purpose: "List this project's runs." }];
}

export const describeNextSteps = (run: Run, place: Place, total?: Total, fate?: Fate): string =>
  joinWithDots(...listNextSteps(run, { place }, total, fate).map(({ command }) => command));

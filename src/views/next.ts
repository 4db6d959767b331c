// What a person may want to type after a run.
import { findBrokenTask } from "../core/end.ts";
import { findLimitToRaise } from "../core/limits.ts";
import { isDone, isPlanning, type Run } from "../core/run.ts";
import { findBlindBudget } from "../core/uncounted.ts";
import type { Total } from "../formats/total.ts";
import { shellWord } from "../lib/shell-line.ts";
import { oneLine } from "../lib/text.ts";
import { bestIteration } from "./best.ts";
import { type Place, shownFile, spell } from "./progress.ts";
import { isFullyVerified } from "./report/evidence.ts";
import { type Fate, isGone, listTasksThatAre, UNTOUCHED } from "./report/fate.ts";
import { dotted } from "./units.ts";

export interface NextStep {
  command: string;
  purpose: string;
}
/**
 * `project` marks a command that takes no --run. `delivery` marks a way to hand the work on, which a pull request has
 * already taken.
 */
type Mark = "project" | "delivery";
type Step = [command: string | false | undefined, purpose: string, ...marks: Mark[]];

export interface Reader {
  place: Place;
  /** The commands name the run, as it may not be the latest when they are typed. */
  namesRun?: boolean;
  /** The reader has the work before them as a pull request. */
  inPullRequest?: boolean;
}

export const argument = (text: string): string => (/^[\w./:@+,=-]+$/.test(text) ? text : shellWord(text));

function toLook(run: Run): Step[] {
  const ruled = run.tasks.flatMap(({ proof }) => proof.rulings).findLast(({ accepted }) => accepted)?.iteration;
  const lost = run.tasks.find(({ step, setAside }) => step === "failed" && !setAside);
  const lastTry = lost && run.iterations.findLast(({ task }) => task === lost.id)?.n;
  const refused = !isDone(run) && !lost && run.iterations.findLast(({ outcome }) => outcome === "refused")?.n;
  const hasChange = run.iterations.some(({ stat }) => stat?.files);
  return [
    [hasChange && "ralph-loop diff", "Read the change."],
    [ruled !== undefined && `ralph-loop show ${ruled}`, "See the change to the tests, and its ruling."],
    [lastTry !== undefined && `ralph-loop show ${lastTry}`, `See why ${oneLine(lost?.id ?? "", 60)} was given up.`],
    [typeof refused === "number" && `ralph-loop show ${refused}`, "See what was refused."],
  ];
}

/** The ways to hand on the work that has landed, or to have it back. */
function toDeliver(run: Run, total: Total | undefined, fate: Fate): Step[] {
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
  return [
    [
      (run.final || hasGains) && isSound && (hasCommits || isInFiles) && total?.hasRemote && "ralph-loop pr",
      `Open a ${isFullyVerified(run) ? "" : "draft "}pull request.`,
      "delivery",
    ],
    [
      isSound && (hasCommits || hasMarks) && worktree && `git merge ${argument(proven)}`,
      "Merge what passed.",
      "project",
      "delivery",
    ],
    [
      fate.recoverable !== null && `git branch ralph/${run.id} ${fate.recoverable.slice(0, 12)}`,
      "Have the deleted work back.",
      "project",
    ],
  ];
}

function afterTheEnd(run: Run, place: Place, fate: Fate): Step[] {
  const broken = findBrokenTask(run);
  const file = argument(shownFile(run));
  const isLost = run.tasks.some(({ step }) => step === "failed" || step === "blocked");
  const isPlanned = run.mode !== "loop" && !isPlanning(run);
  const tag = run.modeData.tag ? ` --tag ${argument(run.modeData.tag)}` : "";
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
    [
      broken && `ralph-loop stories edit ${argument(broken.id)} --no-passes --file ${file}`,
      "Open the broken story.",
      "project",
    ],
    [
      isUnfinished && `ralph-loop ${run.mode === "stories" ? "stories run" : "super --plan"} ${file}${tag}`,
      "Build the rest.",
      "project",
    ],
    [isOnlyGuess && `ralph-loop stories status ${file}${tag}`, "See what a guess left out, and settle it.", "project"],
    [isLost && canReopen && `${spell(place, "resume")} --hint "…"`, "Try the rest again, with your advice."],
  ];
}

function toGoOn(run: Run, place: Place): Step[] {
  const best = bestIteration(run);
  const blind = run.reason === "uncounted" ? findBlindBudget(run.settings, run.uncounted ?? []) : undefined;
  const needsHelp = run.reason === "stalled" || run.reason === "blocked" || run.status === "max_reviews_reached";
  return [
    [best?.isBehind && `ralph-loop rewind ${best.n}`, "Go back to where the checks stood best."],
    [needsHelp && `${spell(place, "hint")} "…"`, "Tell the agent what it needs."],
    [[spell(place, "resume"), findLimitToRaise(run), blind?.change].filter(Boolean).join(" "), "Go on."],
  ];
}

function toAct(run: Run, place: Place, total: Total | undefined, fate: Fate): Step[] {
  if (run.status === "running") return [[spell(place, "cancel"), "End the run."]];
  return [...toDeliver(run, total, fate), ...(run.final ? afterTheEnd(run, place, fate) : toGoOn(run, place))];
}

/** From looking to acting. Never empty. */
export function nextSteps(
  run: Run,
  { place, namesRun, inPullRequest }: Reader,
  total?: Total,
  fate = UNTOUCHED,
): NextStep[] {
  const steps = [...toLook(run), ...toAct(run, place, total, fate)].flatMap(([command, purpose, ...marks]) => {
    if (!command || (inPullRequest && marks.includes("delivery"))) return [];
    const takesRun = namesRun && !marks.includes("project");
    return { command: takesRun ? `${command} --run ${run.id}` : command, purpose };
  });
  return steps.length > 0 ? steps : [{ command: "ralph-loop runs", purpose: "List this project's runs." }];
}

export const nextLine = (run: Run, place: Place, total?: Total, fate?: Fate): string =>
  dotted(...nextSteps(run, { place }, total, fate).map(({ command }) => command));

import { SUMMARY_FORM } from "../core/change-summary.ts";
import { holdsToTests, listChecks, listCommands, requiresNewTest } from "../core/checks.ts";
import { countIterations, findOpenIteration, getAttemptLimit, type Run } from "../core/run.ts";
import { isConfined } from "../core/settings.ts";
import { STALL_WARNING } from "../core/steps/setback.ts";
import { USE_TOOLS } from "../core/steps/unchecked.ts";
import { type Task, union } from "../core/task.ts";
import { LEARNING_LIMITS } from "../formats/learnings.ts";
import { keepEnds, listSome, toFencedBlock, toOneLine } from "../lib/text.ts";
import { showInterimChecks, showRewind } from "./between-turns.ts";
import {
  BLOCKED_RULE,
  bullets,
  code,
  header,
  nameTask,
  type PromptPart,
  paragraphs,
  section,
  showAssignment,
  tag,
} from "./parts.ts";
import { showSetback } from "./setback.ts";
import { HOW_TO_DECLARE, TEST_RULE } from "./test-rule.ts";

const HANDOVER_BUDGET = 1500;
const LISTED_PATHS = 20;

/** What a context that has not seen the earlier turns needs of them. */
function showHandover(run: Run, task: Task): PromptPart {
  const hasHadTurn = task.effort.attempts > 0 || task.files.tree !== (task.files.lockTree ?? task.files.base);
  const isRemembered = !run.settings.fresh && task.turn.session;
  const hasPast =
    task.turn.ending === "interrupted" || run.iterations.some((past) => past.task === task.id && past.outcome);
  if (isRemembered || !hasHadTurn || !hasPast) return undefined;
  const reply = keepEnds(task.turn.reply, HANDOVER_BUDGET);
  const said = toOneLine(reply, HANDOVER_BUDGET);
  const notes = task.turn.handover.filter(({ text }) => !said.includes(text)).map(({ n, text }) => `#${n}: ${text}`);
  return paragraphs(
    "You have no memory of the earlier turns, but their edits are in the files.",
    task.files.changed.length > 0 && `Changed so far: ${listSome(task.files.changed, LISTED_PATHS)}`,
    notes.length > 0 &&
      `Notes that they left, by iteration. Some may be out of date:\n${toFencedBlock(notes.join("\n"), Number.POSITIVE_INFINITY)}`,
    reply && `The last turn closed with:\n${toFencedBlock(reply, HANDOVER_BUDGET)}`,
  );
}

/** The limits on a turn that edits files. */
export function listWorkRules(run: Run, task: Task): PromptPart[] {
  const { settings, policy } = run;
  const list = (paths: readonly string[]): string => listSome(paths, LISTED_PATHS);
  const ownFiles =
    policy.ownFiles.length > 0
      ? ` Leave these alone, even if other instructions say to update them: ${list(policy.ownFiles)}`
      : "";
  return [
    holdsToTests(run) && `${TEST_RULE} ${HOW_TO_DECLARE}`,
    settings.protect.length > 0 && `Do not change: ${list(settings.protect)}`,
    policy.writable.length > 0 && `Write only in: ${list(policy.writable)}`,
    task.files.rescued.length > 0 &&
      `An earlier turn wiped the user's uncommitted work, which has been put back: ${list(task.files.rescued)}. Do not run git clean, reset or checkout. Remove that work again only if the task itself requires it.`,
    policy.ownsCheckout && `Do not commit, stash or switch branches.${ownFiles}`,
    isConfined(settings) &&
      "You are in a sandbox, which hides the user's home and credentials. You can write only in the project and in $TMPDIR, and not in git's or the agents' own settings and hooks. Git can only read: to get a file back, use `git show HEAD:path > path`.",
  ];
}

export function listCheckRules(run: Run, task: Task): PromptPart[] {
  const commands = listCommands(listChecks(run, task));
  const atStart = run.baseline?.filter(({ command }) => commands.includes(command)) ?? [];
  const known = union(...atStart.map(({ knownFailures }) => knownFailures));
  const unchecked = atStart.filter(({ standing }) => standing === "unchecked" && !run.settings.knownFailures);
  const rule =
    commands.length > 1
      ? "Run these before you finish; your work counts only if they all pass"
      : "Run this before you finish; your work counts only if it passes";
  return [
    commands.length > 0 && `${rule}: ${listSome(commands.map(code), LISTED_PATHS)}`,
    known.length > 0 &&
      `These tests failed before the work began: ${listSome(known, LISTED_PATHS)}. Each of them must pass if it tests what the task asks for, and may go on failing if not. No other test may fail.`,
    ...unchecked.map(
      ({ command, cause }) =>
        `Before the work began, ${code(command)} gave no evidence: it ${cause}. That must be mended too.`,
    ),
  ];
}

function askForTests(run: Run, task: Task): PromptPart {
  if (requiresNewTest(run, task))
    return "Add tests of the new behaviour, in the project's own style. At least one must fail without your change and pass with it.";
  if (task.noTestWrites || task.files.locked.length > 0) return undefined;
  const where = run.settings.protect.length > 0 || run.policy.writable.length > 0 ? " that you may add to" : "";
  return (
    task.role === "worker" &&
    `If the project has tests${where}, cover the behaviour that you add or change, in their style.`
  );
}

function askToVerify({ settings }: Run, task: Task): PromptPart {
  const reviewer = settings.review ? " A reviewer will go through them too." : "";
  return (
    task.role === "worker" &&
    `Before you call it done, go through the task's requirements one by one and try each, with other inputs than its examples too. Say which you could not verify.${reviewer}`
  );
}

const askForSummary = (when: string): string =>
  `${when}, describe the whole change, earlier turns' too, for a colleague who has not seen the task:\n${SUMMARY_FORM}`;

function listEndingRules(run: Run): PromptPart[] {
  if (!run.policy.needsPromise) {
    return [
      "Nobody can answer questions, so decide open points yourself. Ending your turn hands the work in.",
      askForSummary("In your closing message"),
      `Then add "Learnings:" and a few bullets, the most useful first, each a specific fact about this project that would save the next agent time. Up to ${LEARNING_LIMITS.count} are kept, of ${LEARNING_LIMITS.length} characters each.`,
      `${BLOCKED_RULE} The task is then given up.`,
    ];
  }
  return [
    askForSummary("Each time that you call it done"),
    `When the whole task is done, and only then, end your reply with ${tag(run.settings.promise)} on a line of its own.`,
    run.settings.fresh
      ? 'Otherwise close with a short note of what is done and what is next, as the next turn starts with an empty context. Put what every later turn must know, such as a trap or a dead end, in a paragraph of its own that begins with "Warning:". Those are kept longest.'
      : "Otherwise get as far as you can and end your turn; you will be asked to go on.",
    BLOCKED_RULE,
  ];
}

/** A weak model puts its code in its reply, and believes that it has changed the files. */
function hasOnlyTalked(run: Run, task: Task): boolean {
  const last = run.iterations.findLast((past) => past.task === task.id && past.outcome);
  return last?.outcome === "continued" && last.trace?.toolCalls === 0 && last.progress === "no";
}

function showCounter(run: Run, task: Task): string {
  if (run.policy.namesTasks) return `attempt ${task.effort.attempts + 1}/${getAttemptLimit(run, task)}`;
  return `iteration ${findOpenIteration(run, task)?.n ?? countIterations(run) + 1}/${run.settings.max}`;
}

/** For workers, and for the merger, whose task says what merging means. */
export function buildWorkerPrompt(run: Run, task: Task, recalled: PromptPart): string {
  const isStalled = !run.policy.givesUp && task.effort.stalls >= STALL_WARNING;
  return paragraphs(
    header(task.role, nameTask(run, task), showCounter(run, task)),
    showAssignment(run, task),
    recalled,
    section("Hand-over", showHandover(run, task)),
    section("Fix plan from a debugger (follow it)", task.effort.fixPlan),
    showSetback(task),
    section(
      "What came of the last turn",
      hasOnlyTalked(run, task) && `It called no tool and changed no file. ${USE_TOOLS}`,
    ),
    showRewind(run),
    showInterimChecks(run, task),
    section(
      "Rules",
      bullets([
        task.turn.ignoredTag &&
          "Your last promise tag did not count: it must stand on a line of its own in your closing message, outside code and quotes.",
        isStalled &&
          `The last ${task.effort.stalls} turns made no progress. Try a different approach, or the run will pause.`,
        ...listCheckRules(run, task),
        askForTests(run, task),
        task.files.locked.length > 0 &&
          `These tests define the task. Read them first, and do not change them: ${listSome(task.files.locked, LISTED_PATHS)}`,
        task.targetFiles.length > 0 && `Each of these must change: ${task.targetFiles.join(", ")}`,
        task.noTestWrites && "Do not add or change test files.",
        ...listWorkRules(run, task),
        askToVerify(run, task),
        ...listEndingRules(run),
      ]),
    ),
  );
}

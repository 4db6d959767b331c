import { holdsToTests, listChecks, listCommands, requiresNewTest } from "../core/checks.ts";
import { attemptLimit, iterationCount, openIteration, type Run } from "../core/run.ts";
import { isConfined } from "../core/settings.ts";
import { STALL_WARNING } from "../core/steps/setback.ts";
import { USE_TOOLS } from "../core/steps/unchecked.ts";
import { type Task, union } from "../core/task.ts";
import { fenced, someOf, tail } from "../lib/text.ts";
import { interimSection, rewindSection } from "./between-turns.ts";
import {
  assignment,
  BLOCKED_RULE,
  bullets,
  code,
  header,
  type Part,
  paragraphs,
  section,
  tag,
  taskName,
} from "./parts.ts";
import { setbackSections } from "./setback.ts";
import { HOW_TO_DECLARE, TEST_RULE } from "./test-rule.ts";

const HANDOVER_BUDGET = 1500;
const LISTED_PATHS = 20;

/** What a context that has not seen the earlier turns needs of them. */
function handover(run: Run, task: Task): Part {
  const hasHadTurn = task.effort.attempts > 0 || task.files.tree !== (task.files.lockTree ?? task.files.base);
  const isRemembered = !run.settings.fresh && task.turn.session;
  if (isRemembered || !hasHadTurn || !run.iterations.some((past) => past.task === task.id && past.outcome))
    return undefined;
  return paragraphs(
    "You have no memory of the earlier turns, but their edits are in the files.",
    task.files.changed.length > 0 && `Changed so far: ${someOf(task.files.changed, LISTED_PATHS)}`,
    task.turn.reply && `The last turn closed with:\n${fenced(tail(task.turn.reply, HANDOVER_BUDGET), HANDOVER_BUDGET)}`,
  );
}

/** The limits on a turn that edits files. */
export function workRules(run: Run, task: Task): Part[] {
  const { settings, policy } = run;
  const listed = (paths: readonly string[]): string => someOf(paths, LISTED_PATHS);
  const ownFiles =
    policy.ownFiles.length > 0
      ? ` Leave these alone, even if other instructions say to update them: ${listed(policy.ownFiles)}`
      : "";
  return [
    holdsToTests(run) && `${TEST_RULE} ${HOW_TO_DECLARE}`,
    settings.protect.length > 0 && `Do not change: ${listed(settings.protect)}`,
    policy.writable.length > 0 && `Write only in: ${listed(policy.writable)}`,
    task.files.rescued.length > 0 &&
      `An earlier turn wiped the user's uncommitted work, which has been put back: ${listed(task.files.rescued)}. Do not run git clean, reset or checkout. Remove that work again only if the task itself requires it.`,
    policy.ownsCheckout && `Do not commit, stash or switch branches.${ownFiles}`,
    isConfined(settings) &&
      "You are in a sandbox, which hides the user's home and credentials. You can write only in the project and in $TMPDIR, and not in git's or the agents' own settings and hooks. Git can only read: to get a file back, use `git show HEAD:path > path`.",
  ];
}

function checkRules(run: Run, task: Task): Part[] {
  const commands = listCommands(listChecks(run, task));
  const atStart = run.baseline?.filter(({ command }) => commands.includes(command)) ?? [];
  const known = union(...atStart.map(({ knownFailures }) => knownFailures));
  const unchecked = atStart.filter(({ standing }) => standing === "unchecked" && !run.settings.knownFailures);
  return [
    commands.length > 0 &&
      `Run this before you finish; your work counts only if it passes: ${someOf(commands.map(code), LISTED_PATHS)}`,
    known.length > 0 &&
      `These tests failed before the work began: ${someOf(known, LISTED_PATHS)}. Those that test what the task asks for must pass. The others may go on failing.`,
    ...unchecked.map(
      ({ command, cause }) =>
        `Before the work began, ${code(command)} gave no evidence: it ${cause}. That must be mended too.`,
    ),
    requiresNewTest(run, task) && "Add a test that fails without your change and passes with it.",
  ];
}

function ending(run: Run): Part[] {
  if (!run.policy.needsPromise) {
    return [
      "Nobody can answer questions, so decide open points yourself. Ending your turn hands the work in.",
      'Close with your approach and your reasons in a few lines. Then add "Learnings:" and 1 to 5 bullets, the most useful first, each a specific fact about this project that would save the next agent time.',
      `${BLOCKED_RULE} The task is then given up.`,
    ];
  }
  return [
    `When the whole task is done, and only then, end your reply with ${tag(run.settings.promise)} on a line of its own.`,
    run.settings.fresh
      ? "Otherwise close with a short note of what is done and what is next: the next turn starts with an empty context and gets only that note."
      : "Otherwise get as far as you can and end your turn; you will be asked to go on.",
    BLOCKED_RULE,
  ];
}

/** A weak model puts its code in its reply, and believes that it has changed the files. */
function onlyTalked(run: Run, task: Task): boolean {
  const last = run.iterations.findLast((past) => past.task === task.id && past.outcome);
  return last?.outcome === "continued" && last.trace?.toolCalls === 0 && last.progress === "no";
}

function counter(run: Run, task: Task): string {
  if (run.policy.namesTasks) return `attempt ${task.effort.attempts + 1}/${attemptLimit(run, task)}`;
  return `iteration ${openIteration(run, task)?.n ?? iterationCount(run) + 1}/${run.settings.max}`;
}

/** For workers, and for the merger, whose task says what merging means. */
export function workerPrompt(run: Run, task: Task, recalled: Part): string {
  const stalled = !run.policy.givesUp && task.effort.stalls >= STALL_WARNING;
  return paragraphs(
    header(task.role, taskName(run, task), counter(run, task)),
    assignment(run, task),
    recalled,
    section("Hand-over", handover(run, task)),
    section("Fix plan from a debugger (follow it)", task.effort.fixPlan),
    setbackSections(task),
    section(
      "What came of the last turn",
      onlyTalked(run, task) && `It called no tool and changed no file. ${USE_TOOLS}`,
    ),
    rewindSection(run),
    interimSection(run, task),
    section(
      "Rules",
      bullets([
        task.turn.ignoredTag &&
          "Your last promise tag did not count: it must stand on a line of its own in your closing message, outside code and quotes.",
        stalled &&
          `The last ${task.effort.stalls} turns made no progress. Try a different approach, or the run will pause.`,
        ...checkRules(run, task),
        task.files.locked.length > 0 &&
          `These tests define the task. Read them first, and do not change them: ${someOf(task.files.locked, LISTED_PATHS)}`,
        task.targetFiles.length > 0 && `Each of these must change: ${task.targetFiles.join(", ")}`,
        task.noTestWrites && "Do not add or change test files.",
        ...workRules(run, task),
        ...ending(run),
      ]),
    ),
  );
}

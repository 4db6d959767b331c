import { cpSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readBytes } from "../../adapters/disk/files.ts";
import { toPathFrom } from "../../adapters/disk/paths.ts";
import { findRepository } from "../../adapters/git/repository.ts";
import { readPlan } from "../../adapters/records/backlog.ts";
import { BACKLOG_POLICY } from "../../core/policy.ts";
import { isPlanning, newRun, type Run } from "../../core/run.ts";
import type { Settings } from "../../core/settings.ts";
import type { Plan } from "../../core/steps/plan.ts";
import { type Brief, newTask, type Task, union } from "../../core/task.ts";
import { decode } from "../../formats/encoding.ts";
import { findTier, MERGE_TASK, readSetup, type Setup } from "../../formats/plan.ts";
import type { Backlog } from "../../formats/stories/story.ts";
import { InputError } from "../../lib/errors.ts";
import { listSome, toOneLine } from "../../lib/text.ts";
import { describeParts, describeSuperBackground, MERGE_TEXT } from "../../prompts/merger.ts";
import { paragraphs } from "../../prompts/parts.ts";
import { describeRubric, describeTestScope } from "../../prompts/rubric.ts";
import { describePlan } from "../../prompts/story.ts";
import type { ModeDefinition, Start } from "../mode.ts";
import { findProjectChecks } from "../project-checks.ts";
import { makeBriefs, makeReadingPolicy, openBacklog, resumeBacklog } from "../stories/backlog.ts";
import { namePlan } from "../stories/progress.ts";
import { correctMarks, readRemaining } from "../stories/remaining.ts";
import { enterBranch, refuseEdits } from "../stories/repository.ts";
import { trustStoryFile } from "../stories/trusted-copy.ts";
import { listUnconfirmedStories } from "../stories/unconfirmed.ts";
import { deliver, locateFinalFolder, locateLearningsFile, locateWorkspaceFolder, recordTasks } from "./delivery.ts";
import { buildFirstPrompt, writePlan } from "./planning.ts";

const DEFAULT_ATTEMPTS = 6;

interface SuperOptions {
  /** Who answers the set-up questions; when absent, that is the first question. */
  setup?: "oneshot" | "brainstorm" | undefined;
  planOnly?: boolean | undefined;
  /** A story file to take in place of a plan. */
  plan?: string | undefined;
}

const loadSetup = ({ file }: Run): Setup => readSetup(decode(readBytes(file) ?? new Uint8Array(), file).text, file);

const listProtectedPaths = ({ protect }: Settings, setup: Setup): string[] =>
  union(protect, setup.readOnly, setup.offLimits);

function makeTasks(backlog: Backlog, run: Run): Brief[] {
  const briefs = makeBriefs(backlog, run).map((brief) => ({ ...brief, testsFirst: true }));
  const needsCheck = run.settings.check && !run.projectChecks.some(({ kind }) => kind === "tests");
  const unchecked = briefs.filter(({ checks }) => needsCheck && !checks?.length).map(({ id }) => id);
  if (unchecked.length > 0)
    throw new InputError(
      `No test command is known for ${listSome(unchecked)}. Give each a validationCommand, or use --verify.`,
    );
  if (backlog.stories.some(({ id }) => id === MERGE_TASK))
    throw new InputError(`The id "${MERGE_TASK}" is kept for the last task. Rename that story in ${run.file}.`);
  const earlier = backlog.stories.filter(({ done }) => done && run.settings.check).map((story) => story.checks);
  const checks = union(run.settings.verify, ...earlier);
  return [...briefs, { id: MERGE_TASK, title: "Bring the parts together", text: MERGE_TEXT, role: "merger", checks }];
}

const makePolicy = ({ request, file, directory }: Run, setup: Setup): Plan["policy"] => ({
  rubric: describeRubric(findTier(setup)),
  testScope: describeTestScope(findTier(setup)),
  background: paragraphs(
    describeSuperBackground(request, setup),
    describePlan(readPlan(file), toPathFrom(directory, file)),
  ),
  writable: setup.writable,
});

/** The tasks, policy and settings that the run's story file comes to. */
function makePlan(run: Run, backlog: Backlog): Plan {
  const setup = loadSetup(run);
  const attempts = run.settings.attempts ?? setup.attempts ?? DEFAULT_ATTEMPTS;
  return {
    tasks: run.modeData.planOnly ? [] : makeTasks(backlog, run),
    policy: makePolicy(run, setup),
    settings: { attempts, protect: listProtectedPaths(run.settings, setup) },
  };
}

function withPlan(run: Run, backlog: Backlog): Run {
  const { tasks, policy, settings } = makePlan(run, backlog);
  return {
    ...run,
    tasks: tasks.map(newTask),
    unconfirmed: listUnconfirmedStories(run, backlog),
    warnings: union(run.warnings, backlog.warnings),
    policy: { ...run.policy, ...policy, ...makeReadingPolicy(backlog, run) },
    settings: { ...run.settings, ...settings },
  };
}

export async function newSuper({ settings, ...start }: Start, { setup, planOnly, plan }: SuperOptions): Promise<Run> {
  const { directory } = start;
  const inGit = (await findRepository(directory)) !== undefined;
  const workdir = inGit ? directory : locateFinalFolder(directory);
  const file = plan ?? join(locateWorkspaceFolder(directory), "plan.json");
  const delivered = ["REPORT.md", "changes.patch"].map((name) => join(locateFinalFolder(directory), name));
  const kept = ["plan.json", "tasks", "earlier"].map((name) => join(locateWorkspaceFolder(directory), name));
  const own = [...new Set([file, locateLearningsFile(start), ...delivered, ...kept])];
  const run = newRun({
    ...start,
    mode: "super",
    workdir,
    file,
    request: start.request || (readPlan(file).description ?? `The stories of ${toPathFrom(directory, file)}`),
    modeData: {
      plan: await namePlan(directory, file),
      ...(setup && { setup }),
      ...(planOnly && { planOnly: "yes" }),
    },
    settings: {
      ...settings,
      fresh: true,
      requireTests: settings.requireTests ?? true,
      commit: settings.commit && inGit,
    },
    policy: { ...BACKLOG_POLICY, diagnose: true, ownFiles: own.map((path) => toPathFrom(workdir, path)) },
    projectChecks: await findProjectChecks(directory, settings),
    // A plan alone needs no check to be run.
    baseline: planOnly ? [] : undefined,
    tasks: [newTask({ id: "plan", title: toOneLine(start.request, 80), text: start.request, role: "planner" })],
  });
  return plan ? withPlan(run, (await readRemaining(run)).backlog) : run;
}

/** Outside git the project is built in workspace/final, from a copy of whatever is there already. */
function createWorkdir({ directory, workdir, file }: Run): void {
  if (existsSync(workdir)) return;
  mkdirSync(workdir, { recursive: true });
  const ours = [
    locateWorkspaceFolder(directory),
    locateLearningsFile({ directory }),
    file,
    join(directory, ".opencode"),
  ];
  for (const name of listFolder(directory).filter((entry) => !ours.includes(join(directory, entry)))) {
    cpSync(join(directory, name), join(workdir, name), { recursive: true, verbatimSymlinks: true });
  }
}

async function recall(run: Run, task: Task): Promise<string> {
  if (task.role !== "merger") return "";
  const name = ({ id, title }: Task): string => `${id}: ${title}`;
  const parts = run.tasks.filter((other) => other !== task);
  const built = parts.filter(({ step }) => step === "done");
  const skipped = parts.filter(({ step }) => step !== "done");
  return describeParts(built.map(name), skipped.map(name));
}

export const superMode: ModeDefinition = {
  async begin(run) {
    createWorkdir(run);
    const repository = run.modeData.planOnly ? undefined : await refuseEdits(run);
    if (isPlanning(run)) return run;
    const entered = await enterBranch(run, repository);
    return withPlan(entered, await correctMarks(entered));
  },

  async resume(run, given) {
    const resumption = await resumeBacklog(run, given, makeTasks);
    if (isPlanning(run)) return resumption;
    const setup = loadSetup(run);
    const settings = { ...resumption.settings, protect: listProtectedPaths(resumption.settings, setup) };
    return { ...resumption, settings, policy: { ...resumption.policy, ...makePolicy({ ...run, settings }, setup) } };
  },

  preview: async (run, task) => (isPlanning(run) ? buildFirstPrompt(run) : recall(run, task)),

  open: (run, { store, ask }) => ({
    ...openBacklog(run, store, [locateLearningsFile(run)], recordTasks),
    recall,
    async plan(current, planning) {
      await writePlan(current, planning, ask);
      trustStoryFile(current);
      return makePlan(current, readPlan(current.file));
    },
  }),

  async conclude(run, workspace, tree) {
    if (!isPlanning(run) && run.tasks.length > 0) await deliver(run, loadSetup(run), workspace, tree);
  },
};

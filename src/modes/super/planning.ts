import { join } from "node:path";
import * as z from "zod";
import { detectProject } from "../../adapters/disk/detect.ts";
import { makeUniqueName, readBytes, readText, replaceFile } from "../../adapters/disk/files.ts";
import { getRunFolder } from "../../adapters/store/runs.ts";
import type { Run } from "../../core/run.ts";
import type { Planning } from "../../engine/ports.ts";
import {
  brainstormSchema,
  describeIntent,
  formatPlan,
  isTestCommand,
  planReplySchema,
  readJsonReply,
  type Setup,
  setupSchema,
} from "../../formats/plan.ts";
import { InputError, tryForInputError, UnusableReplies } from "../../lib/errors.ts";
import { buildBrainstormPrompt, buildPlanPrompt, type PlannerFacts, type Rejection } from "../../prompts/planner.ts";
import type { Ask, Question } from "../mode.ts";
import { locateLearningsFile, locateWorkspaceFolder } from "./delivery.ts";
import { interview } from "./interview.ts";
import { findTooling } from "./tooling.ts";

const TRIES = 3;
const WHO_DECIDES: Question = {
  text: "Who makes the decisions? Oneshot: Ralph does, and records its assumptions. Brainstorm: you do, in a few questions.",
  choices: ["oneshot", "brainstorm"],
  open: false,
};

/** Kept with the run, so that a pause or a crash during set-up asks nothing twice. */
const notesSchema = z.object({
  version: z.literal(1).default(1),
  brainstorm: brainstormSchema.optional(),
  answers: z.record(z.string(), z.string()).default({}),
  plan: z.string().optional(),
});

async function askPlanner<T>(
  { turn }: Planning,
  prompt: (rejection?: Rejection) => string,
  read: (reply: string) => T,
): Promise<T> {
  let rejection: Rejection | undefined;
  for (let tries = 0; tries < TRIES; tries++) {
    const reply = await turn(prompt(rejection));
    const result = tryForInputError(() => read(reply));
    if (!(result instanceof InputError)) return result;
    rejection = { reply, problem: result.message };
  }
  throw new UnusableReplies(
    `the planner gave ${TRIES} unusable replies (${rejection?.problem}). Try another --model, or write a story file for --plan`,
  );
}

function gatherFacts(run: Run, tooling: Map<string, string>): PlannerFacts {
  const { language, framework, testTool } = detectProject(run.workdir);
  const environment = Object.entries({
    Runtime: run.settings.runtime,
    Language: language,
    Framework: framework,
    "Test tool": testTool,
  });
  return {
    request: run.request,
    hints: run.hints,
    environment: environment.map(([name, value]) => `${name}: ${value ?? "none found"}`).join("\n"),
    testCommand: run.settings.verify[0] ?? run.projectChecks.find(({ kind }) => kind === "tests")?.command,
    tooling: [...tooling].map(([name, description]) => (description ? `${name}: ${description}` : name)),
    learnings: readText(locateLearningsFile(run)) ?? "",
  };
}

function listAnswers(setup: Setup): string[] {
  const lists = Object.entries({
    Tooling: setup.tooling,
    "Only these may change": setup.writable,
    "Read-only": setup.readOnly,
    "Off limits": setup.offLimits,
  });
  const decided = lists.filter(([, items]) => items.length > 0).map(([name, items]) => `${name}: ${items.join(", ")}`);
  return [...setup.decisions, describeIntent(setup), ...decided];
}

function readPlanReply(
  reply: string,
  run: Run,
  facts: PlannerFacts,
  decided: Setup | undefined,
  available: Map<string, string>,
): string {
  const { stories, ...chosen } = readJsonReply(reply, planReplySchema);
  const known = [...run.settings.verify, ...(facts.testCommand ? [facts.testCommand] : [])];
  for (const { id, validationCommand: command } of stories) {
    const hasTestCommand = command ? isTestCommand(command, known) : Boolean(facts.testCommand);
    if (hasTestCommand) continue;
    throw new InputError(
      `Story ${id}: validationCommand must start a standard test runner, followed only by test files or names: no other flags and no shell syntax.`,
    );
  }
  const own = { ...chosen, tooling: chosen.tooling.filter((name) => available.has(name)).slice(0, 4) };
  const setup = setupSchema.parse(decided ? { ...decided, assumptions: chosen.assumptions } : own);
  const equipped = stories.map((story) => ({
    ...story,
    skills: story.skills.filter((name) => setup.tooling.includes(name)),
  }));
  return formatPlan(run.request, setup, equipped, Date.now());
}

export function buildFirstPrompt(run: Run): string {
  const facts = gatherFacts(run, findTooling(run.directory));
  return run.modeData.setup === "brainstorm" ? buildBrainstormPrompt(facts) : buildPlanPrompt(facts, undefined);
}

/** Takes a request through set-up to a valid plan, and writes that to the run's story file. */
export async function writePlan(run: Run, planning: Planning, ask: Ask | undefined): Promise<void> {
  const notesFile = join(getRunFolder(run), "setup.json");
  const notes = notesSchema.parse(JSON.parse(readText(notesFile) ?? "{}"));
  const save = (): void => replaceFile(notesFile, JSON.stringify(notes));
  async function answer(question: Question, signal = planning.signal, fallback?: string): Promise<string> {
    const given =
      notes.answers[question.text] ??
      (await ask?.(question, signal)) ??
      (planning.signal.aborted ? undefined : fallback);
    if (given === undefined)
      throw new Error(
        "a set-up question went unanswered. Resume where somebody can answer, or start again with --oneshot",
      );
    notes.answers[question.text] = given;
    save();
    return given;
  }

  if (!notes.plan) {
    const tooling = findTooling(run.directory);
    const facts = gatherFacts(run, tooling);
    const timeLimit = AbortSignal.any([planning.signal, AbortSignal.timeout(run.settings.askTimeout)]);
    let decided: Setup | undefined;
    const style = run.modeData.setup ?? (await answer(WHO_DECIDES, timeLimit, "oneshot"));
    if (style === "brainstorm") {
      notes.brainstorm ??= await askPlanner(
        planning,
        (rejection) => buildBrainstormPrompt(facts, rejection),
        (reply) => readJsonReply(reply, brainstormSchema),
      );
      const offered = notes.brainstorm.tooling.filter((name) => tooling.has(name)).slice(0, 4);
      decided = await interview({ ...notes.brainstorm, tooling: offered }, answer, run.settings.attempts);
    }
    const prompt = (rejection?: Rejection): string =>
      buildPlanPrompt(facts, decided && listAnswers(decided), rejection);
    notes.plan = await askPlanner(planning, prompt, (reply) => readPlanReply(reply, run, facts, decided, tooling));
    save();
  }
  const earlier = readBytes(run.file);
  // An earlier plan may hold a person's edits.
  if (earlier && earlier.toString("utf8") !== notes.plan) {
    replaceFile(join(locateWorkspaceFolder(run.directory), "earlier", `plan-${makeUniqueName()}.json`), earlier);
  }
  replaceFile(run.file, notes.plan);
}

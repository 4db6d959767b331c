// The type and lint checks that a project's CI and scripts name. A whole script is preferred to its steps.
import { posix } from "node:path";
import { type CommandTrace, type ProgramCall, reachesOut, rewritesFiles, traceCommand, watches } from "./actions.ts";
import { spellScript } from "./environments.ts";
import { listImpliedCommands } from "./implied.ts";
import { isAside, type Layout } from "./layout.ts";
import { quote } from "./lines.ts";
import { emitsFiles, isCompiler, isCoveredBy, takeStep } from "./lint-steps.ts";
import { FAN_OUT, mapWorkspaces } from "./packages.ts";
import { LINT_NAME, listBuildCommands, listScriptCommands, TYPES_NAME } from "./scripts.ts";
import { type Traced, traceFound } from "./suites/index.ts";
import type { FoundCheck, Survey } from "./survey.ts";

type NamedScript = CommandTrace["scripts"][number];

const hasCheckName = (name = ""): boolean => TYPES_NAME.test(name) || LINT_NAME.test(name);
const isBuildStep = (action: ProgramCall): boolean =>
  emitsFiles(action) && !action.step.via.some(({ name }) => hasCheckName(name));
const isReadOnlyCheck = (action: ProgramCall): boolean =>
  action.role !== "tests" && !rewritesFiles(action) && !watches(action) && !reachesOut(action);

async function spellCall(layout: Layout, { file, name, folder }: NamedScript): Promise<string | undefined> {
  const fileName = posix.basename(file);
  if (fileName === "package.json") return spellScript(layout, folder, name);
  if (fileName === "composer.json") return `composer ${quote(name)}`;
  if (fileName.startsWith("deno.json")) return `deno task ${quote(name)}`;
  return /makefile$/i.test(fileName) && hasCheckName(name) ? `make ${name}` : undefined;
}

/** Whether the actions are a build, and then only linters that examine what it made. */
function examinesOwnBuild(actions: readonly ProgramCall[]): boolean {
  const builds = (action: ProgramCall): boolean => action.role === "build" || emitsFiles(action);
  const firstOnBuild = actions.findIndex(({ linter }) => linter?.needsBuild);
  const hasBuilt = firstOnBuild > 0 && actions.slice(0, firstOnBuild).some(builds);
  return hasBuilt && actions.every((action) => action.linter || builds(action));
}

const lintsSources = (action: ProgramCall): boolean =>
  action.linter !== undefined && !action.linter.needsBuild && !emitsFiles(action);

/** Makes a check of a whole script, if it only checks. A script with an unknown step must have a check's name. */
async function takeScript(layout: Layout, script: NamedScript): Promise<Traced | undefined> {
  const { file, name, folder } = script;
  const line = await spellCall(layout, script);
  if (!line) return undefined;
  const traced = await traceFound(layout, { folder, name: `${posix.basename(file)} ${name}`, line, kind: "lint" });
  const actions = traced.actions.filter(({ role }) => role !== "chore");
  if (actions.length === 0 || !actions.every(isReadOnlyCheck)) return undefined;
  const builds = examinesOwnBuild(traced.actions);
  if (!hasCheckName(name) && !builds && !traced.actions.every(lintsSources)) return undefined;
  // A target's linters are started one by one, in the project's environment. Make's functions may hide any command.
  if (line.startsWith("make ") && actions.some((action) => action.linter || action.line.includes("$")))
    return undefined;
  const isTypes = TYPES_NAME.test(name) || actions.every(({ role }) => role === "types");
  return { ...traced, builds, kind: isTypes ? "types" : "lint" };
}

/** Gathers checks, and refuses each that would repeat the work of a suite or of an earlier check. */
class Selection {
  readonly checks: Traced[] = [];
  private readonly layout: Layout;
  private readonly done: ProgramCall[];
  /** The scripts that only check, whether they are taken or something else already runs them. */
  private readonly scripts: FoundCheck[] = [];
  /** The root of each member of a workspace. */
  private readonly roots: ReadonlyMap<string, string>;

  constructor(layout: Layout, suites: readonly Traced[], roots: ReadonlyMap<string, string>) {
    this.layout = layout;
    // A linter that mends files, as after a step that generates them, has not checked the project.
    this.done = suites.flatMap(({ actions }) => actions).filter((action) => !rewritesFiles(action));
    this.roots = roots;
  }

  private isDone(action: ProgramCall): boolean {
    return this.done.some((other) => isCoveredBy(this.layout, action, other));
  }

  /** Whether the check is new. A root's script stands for the workspace's members, unless CI checks one by itself. */
  private hasRoomFor({ folder, name, kind }: FoundCheck, isFromCi: boolean): boolean {
    if (isAside(folder) || this.checks.some((other) => other.folder === folder && other.name === name)) return false;
    return isFromCi || !this.scripts.some((other) => other.folder === this.roots.get(folder) && other.kind === kind);
  }

  async addScripts(scripts: readonly NamedScript[], isFromCi: boolean): Promise<void> {
    for (const script of scripts) {
      const check = await takeScript(this.layout, script);
      if (!check || !this.hasRoomFor(check, isFromCi)) continue;
      this.scripts.push(check);
      const fansOutToScript = ({ line }: ProgramCall): boolean =>
        FAN_OUT.test(line) && line.split(/[ =,]/).includes(script.name);
      if (this.done.some(fansOutToScript)) continue;
      const own = check.actions.filter(({ role }) => role !== "chore" && role !== "build");
      if (own.some((action) => this.isDone(action))) continue;
      this.checks.push(check);
      this.done.push(...own);
    }
  }

  async addSteps(actions: readonly ProgramCall[], isFromCi: boolean): Promise<void> {
    for (const action of actions) {
      if (action.linter && this.isDone(action)) continue;
      const found = await takeStep(this.layout, action);
      if (!found || !this.hasRoomFor(found, isFromCi)) continue;
      this.checks.push(await traceFound(this.layout, found));
      this.done.push(action);
    }
  }

  /** A build's compiler stands in where nothing else checks the types. */
  async addBuildSteps(actions: readonly ProgramCall[]): Promise<void> {
    for (const action of actions) {
      const { folder } = action.step;
      const homes = [folder, this.roots.get(folder)];
      const hasTypes = this.done.some((other) => isCompiler(other) && homes.includes(other.step.folder));
      if (!hasTypes) await this.addSteps([action], false);
    }
  }
}

export async function findStaticChecks(survey: Survey, suites: readonly Traced[]): Promise<Traced[]> {
  const { layout, ci } = survey;
  const traceAll = (commands: string[]): Promise<CommandTrace[]> =>
    Promise.all(commands.map((line) => traceCommand(layout, line)));
  const listActions = (traces: readonly CommandTrace[]): ProgramCall[] => traces.flatMap(({ actions }) => actions);
  const listCheckSteps = (traces: readonly CommandTrace[]): ProgramCall[] =>
    listActions(traces).filter((action) => !isBuildStep(action));
  const scripts = await traceAll(await listScriptCommands(survey));
  const implied = await traceAll(await listImpliedCommands(layout, listActions([...ci, ...scripts])));
  const builds = await traceAll(await listBuildCommands(survey));

  const roots = await mapWorkspaces(layout, survey.findProjects(/^package\.json$/));
  const selection = new Selection(layout, suites, roots);
  for (const trace of ci) await selection.addScripts(trace.scripts, true);
  await selection.addSteps(listCheckSteps(ci), true);
  for (const trace of scripts) await selection.addScripts(trace.scripts, false);
  await selection.addSteps(listCheckSteps([...scripts, ...implied]), false);
  await selection.addBuildSteps(listActions([...ci, ...scripts, ...builds]).filter(isBuildStep));
  return selection.checks;
}

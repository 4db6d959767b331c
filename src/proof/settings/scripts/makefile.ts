// The rules of a Makefile, as far as is needed to find what a target runs. Both sides of a conditional are read.
import { joinPath } from "../project.ts";
import { listOperands } from "./script.ts";
import type { RunnerTask, TaskCall, TaskFile } from "./task-files.ts";

/** Stands for the recipe of a target that make builds by a pattern, or by a rule of its own. */
export const IMPLICIT_RECIPE = "make-target";

const ASSIGNMENT = /^(?:(?:export|override) +)*([\w.]+) *([:?+]{0,2})= *([^#]*)/;
const RULE = /^([^\s:=#][^:=#]*)::?(?![:=])([^#;=]*)(?:;(.*)|#.*)?$/;
const DEEPEST_VARIABLE = 5;
const LONGEST_VALUE = 2000;

const splitNames = (text: string): string[] => text.match(/[^\s|]+/g) ?? [];

function readVariables(lines: readonly string[]): Map<string, string> {
  const variables = new Map([["MAKE", "make"]]);
  for (const line of lines) {
    const [, name, kind, value = ""] = ASSIGNMENT.exec(line) ?? [];
    if (!name || (kind === "?" && variables.has(name))) continue;
    const earlier = kind === "+" ? (variables.get(name) ?? "") : "";
    variables.set(name, `${earlier} ${value}`.trim());
  }
  return variables;
}

/** Makefiles often keep a tool's name or its paths in a variable, as in `$(PYTHON) -m mypy $(SOURCES)`. */
function fillIn(text: string, variables: ReadonlyMap<string, string>, depth = 0): string {
  return text.replace(/\$\$|\$[({]([\w.]+)[)}]/g, (reference, name?: string) => {
    const value = name && depth < DEEPEST_VARIABLE ? variables.get(name) : undefined;
    return value === undefined ? reference : fillIn(value, variables, depth + 1).slice(0, LONGEST_VALUE);
  });
}

/** A line of a recipe as the shell gets it, with its dash if it has one. */
function toShell(line: string, target: string): string {
  const command = line.trim().replace(/^[@+\s-]+/, (marks) => (marks.includes("-") ? "-" : ""));
  if (/^\$\((?:info|warning) .*\)$/.test(command)) return "";
  return command.replace(/\$\$|\$@|\$\((\w+)\)/g, (found, variable?: string) => {
    if (variable) return `\${${variable}}`;
    return found === "$@" ? target : "$";
  });
}

function readRules(lines: readonly string[]): Map<string, RunnerTask> {
  const rules = new Map<string, RunnerTask>();
  let targets: string[] = [];
  for (const line of lines) {
    const [, names, needs = "", inline] = RULE.exec(line) ?? [];
    if (names) targets = splitNames(names);
    const recipe = line.startsWith("\t") ? line : inline;
    for (const target of targets) {
      const rule = rules.get(target) ?? { needs: [], lines: [] };
      rules.set(target, rule);
      rule.needs.push(...splitNames(needs));
      if (recipe) rule.lines.push(toShell(recipe, target));
    }
  }
  return rules;
}

function ignoresFailures(target: string, rules: ReadonlyMap<string, RunnerTask>): boolean {
  const listed = rules.get(".IGNORE")?.needs;
  return listed !== undefined && (listed.length === 0 || listed.includes(target));
}

/** The prerequisites that have no rule, and the goals that only a rule for any name, `%:`, can make. */
function listImplicitTargets(rules: ReadonlyMap<string, RunnerTask>, goals: readonly string[]): string[] {
  const needs = [...rules].flatMap(([name, rule]) => (name.startsWith(".") ? [] : rule.needs));
  return [...needs, ...(rules.has("%") ? goals : [])].filter((name) => !rules.has(name));
}

export async function readMakefile({ text, args, folder, project }: TaskCall): Promise<TaskFile> {
  const includes = [...text.matchAll(/^-?include +(.*)/gm)].flatMap(([, paths = ""]) => splitNames(paths));
  const included = await Promise.all(includes.map((path) => project.read(joinPath(folder, path))));
  const lines = [text, ...included]
    .join("\n")
    .replace(/\\\n\s*/g, " ")
    .split("\n");
  // The variables of the command line win over the file's.
  const variables = readVariables([...lines, ...args]);
  const tasks = readRules(lines.map((line) => fillIn(line, variables)));
  const defaultGoal = variables.get(".DEFAULT_GOAL") ?? [...tasks.keys()].find((name) => !/^\.|%/.test(name));

  const goals = listOperands(args, /^(?:-[Cf]|--directory|--file)$/).filter((word) => !/=|^\d+$/.test(word));
  const phony = tasks.get(".PHONY")?.needs ?? [];
  const isFile = (name: string): boolean => project.paths.has(joinPath(folder, name)) && !phony.includes(name);

  for (const name of phony) if (!tasks.has(name)) tasks.set(name, { needs: [], lines: [] });
  for (const [name, task] of tasks) {
    // Make does nothing for such a target. Running shows only that no test ran, and not that a new file is the cause.
    if (isFile(name) && task.needs.length === 0) task.lines = [];
    if (ignoresFailures(name, tasks)) task.lines = task.lines.map((line) => line.replace(/^-?/, "-"));
  }
  for (const name of listImplicitTargets(tasks, goals).filter((target) => !isFile(target)))
    tasks.set(name, { needs: [], lines: [`${IMPLICIT_RECIPE} '${name}'`] });
  // The prerequisites that are still no task are source files.
  for (const task of tasks.values()) task.needs = task.needs.filter((name) => tasks.has(name));
  return {
    tasks,
    called: goals.length > 0 ? goals : [defaultGoal ?? ""],
    env: Object.fromEntries(variables),
    flags: `${variables.get("SHELL") ?? ""} ${variables.get(".SHELLFLAGS") ?? ""}`,
  };
}

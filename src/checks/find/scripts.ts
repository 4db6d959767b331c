// The commands by which a project's own scripts may run type checkers and linters.
import * as z from "zod";
import { parseToml } from "../../lib/toml.ts";
import { listTasks, TASK_RUNNERS } from "../../proof/settings/scripts/tasks.ts";
import type { Layout } from "./layout.ts";
import { joinWords, quote, spellInFolder } from "./lines.ts";
import { readManifest } from "./packages.ts";
import type { Survey } from "./survey.ts";

export const TYPES_NAME =
  /^(?:(?:test|check|lint|ci)[:_.-](?:types?|tsc?|typescript|typings?)|types?[:_.-]?check(?:ing)?|tsc?[:_.-]?check|mypy|pyright|typing)$/i;
export const LINT_NAME =
  /^(?:(?:(?:test|check|ci)[:_.-])?(?:es)?lint(?:[:_.-](?:check|ci|all))?|(?:format|fmt|prettier|style)[:_.-]?check|check[:_.-](?:format|fmt|style)|vet|clippy)$/i;
/** Scripts that are worth a look, though their name does not promise that they only check. */
const OTHER_NAME =
  /^(?:test|checks?|types?|tsc|style|validate|verify|flake8|ruff|pep8|linters?|linting|static|analy[sz]e|phpstan|psalm|phpcs|cs|qa)$|^(?:lint|typecheck)[:_.-](?!.*(?:fix|staged|watch|commit))/i;

const RANKED_NAMES = [TYPES_NAME, LINT_NAME, OTHER_NAME];
/** The names that promise most come first, so that the project's own script is taken before its parts. */
const rankName = (name: string): number => RANKED_NAMES.findIndex((names) => names.test(name));
const isWorthALook = (name: string): boolean => rankName(name) >= 0;

const table = z.record(z.string(), z.unknown()).catch({});
/** All of tox's environments are read, whatever their names. */
const { tox: TOX, ...NAMED_TASKS } = TASK_RUNNERS;

const NO_COMMAND = /^(?:help|description|deps|extras|features|dependency.groups|allowlist_externals)$|dependencies$/;

/** The commands in a task of pyproject.toml: strings, or for tox lists of words. */
function collectLines(value: unknown, key = ""): string[] {
  if (NO_COMMAND.test(key)) return [];
  if (typeof value === "string") return [value];
  if (!Array.isArray(value))
    return Object.entries(table.parse(value)).flatMap(([inner, own]) => collectLines(own, inner));
  if (key !== "commands") return value.flatMap((item) => collectLines(item, key));
  return value.map((words) => joinWords([words].flat().filter((word) => typeof word === "string")));
}

/** The commands of all of tox's environments. tox itself would install each of them from the network. */
async function listToxCommands(layout: Layout, folder: string): Promise<string[]> {
  const tasks = await listTasks(TOX, folder, layout);
  const own = await layout.readIn(folder, "tox.toml");
  const environments = own ? parseToml(table, own)?.env : (await readPythonTools(layout, folder)).tox?.env;
  const fromIni = [...tasks.values()].flatMap(({ lines }) => lines);
  return [...fromIni, ...collectLines(environments)];
}

async function readPythonTools(layout: Layout, folder: string): Promise<Record<string, Record<string, unknown>>> {
  const text = await layout.readIn(folder, "pyproject.toml");
  if (!/^\[tool\.(?:tox|hatch\.envs|pdm\.scripts|poe|taskipy)/m.test(text)) return {};
  return parseToml(z.object({ tool: z.record(z.string(), table) }), text)?.tool ?? {};
}

/** The tasks that Hatch, PDM, Poe and taskipy keep in pyproject.toml. */
async function listPythonTasks(layout: Layout, folder: string): Promise<string[]> {
  const tool = await readPythonTools(layout, folder);
  const environments = table.parse(tool.hatch?.envs);
  const defaultScripts = table.parse(environments.default).scripts;
  const groups = [tool.pdm?.scripts, tool.poe?.tasks, tool.taskipy?.tasks, environments, defaultScripts];
  const tasks = groups.flatMap((group) => Object.entries(table.parse(group))).filter(([name]) => isWorthALook(name));
  return tasks.flatMap(([, task]) => collectLines(task));
}

export async function listScriptCommands({ layout, findProjects }: Survey): Promise<string[]> {
  const commands: string[] = [];
  const addCalls = (folder: string, call: string, names: Iterable<string>): void => {
    const ranked = [...names].filter(isWorthALook).sort((one, other) => rankName(one) - rankName(other));
    commands.push(...ranked.map((name) => spellInFolder(folder, `${call} ${quote(name)}`)));
  };
  for (const folder of findProjects(/^package\.json$/))
    addCalls(folder, "npm run", Object.keys((await readManifest(layout, folder)).scripts));
  for (const runner of Object.values(NAMED_TASKS)) {
    for (const folder of findProjects(runner.file))
      addCalls(folder, runner.call, (await listTasks(runner, folder, layout)).keys());
  }
  for (const folder of findProjects(/^(?:pyproject\.toml|tox\.(?:ini|toml))$/)) {
    const lines = [...(await listToxCommands(layout, folder)), ...(await listPythonTasks(layout, folder))];
    const withDefaults = lines.map((line) => line.replace(/\{(?:pos)?args:?([^{}]*)\}/g, "$1").trim());
    commands.push(...withDefaults.filter(Boolean).map((line) => spellInFolder(folder, line)));
  }
  return commands;
}

/** The `build` scripts, in which many TypeScript projects check their types. */
export async function listBuildCommands({ layout, findProjects }: Survey): Promise<string[]> {
  const commands: string[] = [];
  for (const folder of findProjects(/^package\.json$/)) {
    if ("build" in (await readManifest(layout, folder)).scripts) commands.push(spellInFolder(folder, "npm run build"));
  }
  return commands;
}

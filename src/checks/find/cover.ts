// Whether a command of the user's already does all that a check does.
import { posix } from "node:path";
import { splitCommands } from "../../lib/shell-line.ts";
import { isSameScript, type Script } from "../../proof/settings/scripts/script.ts";
import type { ProjectCheck } from "../project-check.ts";
import { type CommandTrace, type ProgramCall, traceCommand } from "./actions.ts";
import type { Layout } from "./layout.ts";

/** Options that change neither which tests run nor what passes. */
const COSMETIC =
  /^(?:-q+|-v+|-B|--quiet|--verbose|--silent|--(?:no-)?colou?r(?:=\w+)?|--tb=\w+|-r[aA]|--no-fail-fast|--no-fix|-fae|-count=1|--batch-mode)$/;
const STEERS_MAKE = /^(?:\.IGNORE|\.ONESHELL|MAKEFLAGS|ifn?(?:eq|def)|-?include)\b/m;

type Identify = (action: ProgramCall) => string;

function identifyWords({ step }: ProgramCall): string {
  const words = step.words.filter((word, index) => index === 0 || !COSMETIC.test(word));
  return JSON.stringify([step.folder, words.join(" ").replace(/^vitest run\b/, "vitest")]);
}

function identifyWithVariables(action: ProgramCall): string {
  const variables = Object.entries(action.step.env).filter(([name]) => name !== "MAKE");
  return JSON.stringify([identifyWords(action), variables.sort()]);
}

/** Whether each command of the line runs only after the last has passed, so that the line fails with any of them. */
function isPlainChain(line: string): boolean {
  const commands = splitCommands(line);
  const isJoined = commands.every(({ operator }, index) => operator === (index === commands.length - 1 ? "\n" : "&&"));
  return isJoined && commands.every(({ words }) => !/^(?:!|exit|trap|exec)$|^-/.test(words[0] ?? ""));
}

/** Whether a script fails when any of its commands does. Only package scripts and plain Makefiles are known to. */
async function isPlainScript(layout: Layout, { file = "", lines }: Script): Promise<boolean> {
  const isPlainMakefile = /makefile$/i.test(file) && !STEERS_MAKE.test((await layout.read(file)) ?? "");
  return (isPlainMakefile || posix.basename(file) === "package.json") && lines.every(isPlainChain);
}

/** Whether the scripts through which the user's command reaches the action pass its failure on. */
async function passesFailureOn(layout: Layout, { step }: ProgramCall, check: CommandTrace): Promise<boolean> {
  const shared = check.actions.flatMap((action) => action.step.via);
  for (const script of step.via) {
    if (!shared.some((own) => isSameScript(own, script)) && !(await isPlainScript(layout, script))) return false;
  }
  return true;
}

async function covers(layout: Layout, command: string, check: CommandTrace, identify: Identify): Promise<boolean> {
  const needed = check.actions.filter(({ role }) => role !== "chore");
  if (needed.length === 0 || !isPlainChain(command)) return false;
  const done = new Set<string>();
  for (const action of (await traceCommand(layout, command)).actions) {
    if (await passesFailureOn(layout, action, check)) done.add(identify(action));
  }
  return needed.every((action) => done.has(identify(action)));
}

/**
 * Finds the user's command that does all the check's work: `coveredBy` if it does so with the same variables, else
 * `variedBy`.
 */
export async function findCover(
  layout: Layout,
  command: string,
  check: CommandTrace,
  named: readonly string[],
): Promise<Pick<ProjectCheck, "coveredBy" | "variedBy">> {
  if (named.includes(command)) return { coveredBy: command };
  for (const other of named) {
    if (await covers(layout, other, check, identifyWithVariables)) return { coveredBy: other };
  }
  for (const other of named) {
    if (await covers(layout, other, check, identifyWords)) return { variedBy: other };
  }
  return {};
}

// Whether a command of the user's already does all that a check does.
import { posix } from "node:path";
import { splitCommands } from "../../lib/shell-line.ts";
import type { ProjectCheck } from "../project-check.ts";
import { type Action, type Trace, traceCommand } from "./actions.ts";
import type { Layout } from "./layout.ts";
import { readMakeRule } from "./lines.ts";
import { readManifest } from "./packages.ts";

/** Options that change neither which tests run nor what passes. */
const COSMETIC =
  /^(?:-q+|-v+|-B|--quiet|--verbose|--silent|--(?:no-)?colou?r(?:=\w+)?|--tb=\w+|-r[aA]|--no-fail-fast|--no-fix|-fae|-count=1|--batch-mode)$/;

type Identify = (action: Action) => string;

function identifyWords({ step }: Action): string {
  const words = step.words.filter((word, index) => index === 0 || !COSMETIC.test(word));
  return JSON.stringify([step.folder, words.join(" ").replace(/^vitest run\b/, "vitest")]);
}

function identifyWithVariables(action: Action): string {
  const variables = Object.entries(action.step.env).filter(([name]) => name !== "MAKE");
  return JSON.stringify([identifyWords(action), variables.sort()]);
}

/** Each command of the line runs only after the last has passed, and the line fails with any of them. */
function isPlainChain(line: string): boolean {
  const commands = splitCommands(line);
  const isJoined = commands.every(({ operator }, index) => operator === (index === commands.length - 1 ? "\n" : "&&"));
  return isJoined && commands.every(({ words }) => !/^(?:!|exit|trap|exec)$|^@?-/.test(words[0] ?? ""));
}

/** The lines of a package's script or of a plain rule of a Makefile. Empty for any other script. */
async function readScript(layout: Layout, file: string, name: string): Promise<string[]> {
  if (posix.basename(file) === "package.json")
    return [(await readManifest(layout, posix.dirname(file))).scripts[name] ?? ""];
  const text = (await layout.read(file)) ?? "";
  if (!/makefile$/i.test(file) || /^(?:\.IGNORE|\.ONESHELL|MAKEFLAGS|ifn?(?:eq|def))\b/m.test(text)) return [];
  return readMakeRule(text, name);
}

/** Whether the scripts through which the user's command reaches the action pass its failure on. */
async function passesFailureOn(layout: Layout, { step }: Action, check: Trace): Promise<boolean> {
  const shared = check.actions.flatMap((action) => action.step.via);
  for (const { file, name } of step.via) {
    if (shared.some((own) => own.file === file && own.name === name)) continue;
    const lines = file && name ? await readScript(layout, file, name) : [];
    if (lines.length === 0 || !lines.every(isPlainChain)) return false;
  }
  return true;
}

async function covers(layout: Layout, command: string, check: Trace, identify: Identify): Promise<boolean> {
  const needed = check.actions.filter(({ role }) => role !== "chore");
  if (needed.length === 0 || !isPlainChain(command)) return false;
  const done = new Set<string>();
  for (const action of (await traceCommand(layout, command)).actions) {
    if (await passesFailureOn(layout, action, check)) done.add(identify(action));
  }
  return needed.every((action) => done.has(identify(action)));
}

export async function findCover(
  layout: Layout,
  command: string,
  check: Trace,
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

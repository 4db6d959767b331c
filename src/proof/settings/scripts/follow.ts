// Follows a command through the project's scripts, and lists the programs and files that it leads to.
// Running cannot give this list: it is needed to choose the checks, and to know which files to put back for a run.
// Nothing is evaluated. Every branch is followed, and what a script does with a result is left to running it.
import { joinPath, type ProjectVersion } from "../project.ts";
import { listShellCommands, type ScriptCommand } from "./commands.ts";
import { findPackageScripts } from "./package-scripts.ts";
import { type FindScripts, isSameScript, type Script } from "./script.ts";
import { findTasks } from "./tasks.ts";
import { unwrap } from "./wrappers.ts";

export interface ScriptStep extends ScriptCommand {
  /** Where it runs. */
  folder: string;
  /** The scripts through which it is reached, from the outermost to the one that holds it. */
  via: Script[];
  /** The step only leads to other steps, as `npm test` does. */
  isCall: boolean;
}

export interface Reach {
  steps: ScriptStep[];
  /** The scripts that are reached, also those that hold no step. */
  scripts: Script[];
}

/** What a step hands down to the scripts that it calls. */
type Caller = Pick<ScriptStep, "via" | "env" | "isSilenced">;

const DEEPEST_CALL = 12;
const MOST_STEPS = 3000;
const SHELL = /^(?:(?:ba|z|da)?sh|source|\.)$/;

export const isSameStep = (one: ScriptStep, other: ScriptStep): boolean =>
  one.folder === other.folder && one.words.join(" ") === other.words.join(" ");

const findShellScript: FindScripts = async (words, folder, project) => {
  const namesShell = SHELL.test(words[0] ?? "");
  const start = namesShell ? words.findIndex((word, index) => index > 0 && !/^[-+]|^pipefail$/.test(word)) : 0;
  const flags = words.slice(1, start).join(" ");
  const [target = "", ...args] = words.slice(start);
  if (namesShell && /(?<!\S)-[a-z]*c\b/.test(flags)) return [{ folder, lines: [target], flags }];
  // A variable at the start of the path, as in "$ROOT/test.sh", is taken for the current folder.
  const file = joinPath(folder, target.replace(/^\$.*?[)}\w]\//, ""));
  const text = namesShell || target.includes("/") ? await project.read(file) : undefined;
  if (text === undefined) return undefined;
  const looksLikeShell = text.startsWith("#!") ? /^#!.*\b(?:ba|z|da)?sh\b/.test(text) : /\.(?:ba)?sh$/.test(file);
  return namesShell || looksLikeShell ? [{ file, folder, lines: [text], flags, args }] : undefined;
};

const findScripts: FindScripts = async (words, folder, project) =>
  (await findPackageScripts(words, folder, project)) ??
  (await findTasks(words, folder, project)) ??
  (await findShellScript(words, folder, project));

/** The script's own commands, without wrappers such as `npx`. */
async function listOwnCommands(script: Script, caller: Caller): Promise<ScriptCommand[]> {
  const commands: ScriptCommand[] = [];
  for (const line of script.lines) {
    const hasDash = line.startsWith("-");
    for (const command of await listShellCommands(hasDash ? line.slice(1) : line, script)) {
      const isSilenced = command.isSilenced || hasDash || caller.isSilenced;
      const env = { ...caller.env, ...script.env, ...command.env };
      for (const inner of unwrap({ words: command.words, env })) commands.push({ ...command, ...inner, isSilenced });
    }
  }
  return commands;
}

export async function followCommand(command: string, project: ProjectVersion): Promise<Reach> {
  const reach: Reach = { steps: [], scripts: [] };
  const isFolder = (folder: string): boolean => project.listFilesUnder(folder).length > 0;

  async function followStep(step: ScriptStep): Promise<void> {
    const isWithinBounds = step.via.length < DEEPEST_CALL && reach.steps.length < MOST_STEPS;
    const called = isWithinBounds ? await findScripts(step.words, step.folder, project) : undefined;
    const isUnderWay = (script: Script): boolean => step.via.some((outer) => isSameScript(outer, script));
    reach.steps.push({ ...step, isCall: called !== undefined && !called.some(isUnderWay) });
    for (const script of called ?? []) if (!isUnderWay(script)) await followScript(script, step);
  }

  async function followScript(script: Script, caller: Caller): Promise<void> {
    const via = script.file === undefined ? caller.via : [...caller.via, script];
    if (script.file !== undefined) reach.scripts.push(script);
    for (const need of script.needs ?? []) await followScript(need, { ...caller, via });
    let { folder } = script;
    for (const own of await listOwnCommands(script, caller)) {
      const [program, target = "."] = own.words;
      if (program === "cd" || program === "pushd") {
        // The end of a subshell or of a recipe's line is not marked, so the script's folder is tried too.
        folder = [joinPath(folder, target), joinPath(script.folder, target)].find(isFolder) ?? folder;
      } else await followStep({ ...own, folder, via, isCall: false });
    }
  }

  await followScript({ folder: ".", lines: [command] }, { via: [], env: {}, isSilenced: false });
  return reach;
}

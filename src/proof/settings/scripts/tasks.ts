// The programs that run tasks from a file of the project. To add one, write its reader and give it a row.
import { joinPath, type ProjectVersion } from "../project.ts";
import { readMakefile } from "./makefile.ts";
import { type FindScripts, listValues, type Script, spellWords, splitOptions } from "./script.ts";
import {
  readJsonTasks,
  readJustfile,
  readNoxfile,
  readTaskfile,
  readToxFile,
  type TaskCall,
  type TaskFile,
} from "./task-files.ts";

interface TaskRunner {
  /** Matches the start of a command that runs it. */
  command: RegExp;
  /** What comes before a task's name to run that task. */
  call: string;
  /** Of several such files in a folder, it reads the first in the order of code points. */
  file: RegExp;
  folderOption?: RegExp;
  fileOption?: RegExp;
  read(call: TaskCall): TaskFile | Promise<TaskFile>;
}

export const TASK_RUNNERS = {
  composer: {
    command: /^composer/,
    call: "composer",
    file: /^composer\.json$/,
    read: (call) => readJsonTasks(call, "scripts"),
  },
  deno: {
    command: /^deno task/,
    call: "deno task",
    file: /^deno\.jsonc?$/,
    read: (call) => readJsonTasks(call, "tasks"),
  },
  make: {
    command: /^g?make/,
    call: "make",
    file: /^(?:GNUm|[mM])akefile$/,
    folderOption: /^(?:-C|--directory)$/,
    fileOption: /^(?:-f|--file)$/,
    read: readMakefile,
  },
  just: { command: /^just/, call: "just", file: /^\.?justfile$/i, read: readJustfile },
  task: {
    command: /^(?:go-)?task/,
    call: "task",
    file: /^[tT]askfile(?:\.dist)?\.ya?ml$/,
    folderOption: /^(?:-d|--dir)$/,
    fileOption: /^(?:-t|--taskfile)$/,
    read: readTaskfile,
  },
  nox: { command: /^nox/, call: "nox -s", file: /^noxfile\.py$/, read: readNoxfile },
  tox: { command: /^tox/, call: "tox -e", file: /^tox\.ini$/, read: readToxFile },
} satisfies Record<string, TaskRunner>;

async function openTaskFile(runner: TaskRunner, args: readonly string[], start: string, project: ProjectVersion) {
  const readOption = (option?: RegExp): string | undefined => option && listValues(args, option)[0];
  const folder = joinPath(start, readOption(runner.folderOption) ?? ".");
  const usual = project.listNamesIn(folder).filter((name) => runner.file.test(name));
  const file = joinPath(folder, readOption(runner.fileOption) ?? usual.sort()[0] ?? ".");
  const text = await project.read(file);
  if (text === undefined) return undefined;
  return { file, folder, ...(await runner.read({ file, text, args, folder, project })) };
}

/** The tasks of the runner's file in the folder. Empty if there is no such file. */
export async function listTasks(
  runner: TaskRunner,
  folder: string,
  project: ProjectVersion,
): Promise<TaskFile["tasks"]> {
  return (await openTaskFile(runner, [], folder, project))?.tasks ?? new Map();
}

async function findCalledTasks(runner: TaskRunner, args: readonly string[], folder: string, project: ProjectVersion) {
  const opened = await openTaskFile(runner, splitOptions(args), folder, project);
  if (!opened) return undefined;
  const { tasks, called, ...shared } = opened;
  const seen = new Set<string>();
  const toScripts = (name: string): Script[] => {
    const task = tasks.get(name);
    // A need that the file does not define, as one that it imports, stays a step that may do anything.
    if (!task) return [{ folder: shared.folder, lines: [`${runner.call} ${spellWords([name])}`] }];
    // A task that several others need runs once.
    if (seen.has(name)) return [];
    seen.add(name);
    return [{ ...shared, name, lines: task.lines, needs: task.needs.flatMap(toScripts) }];
  };
  return called.length > 0 && called.every((name) => tasks.has(name)) ? called.flatMap(toScripts) : undefined;
}

export const findTasks: FindScripts = async (words, folder, project) => {
  for (const runner of Object.values<TaskRunner>(TASK_RUNNERS)) {
    const name = runner.command.exec(words.slice(0, 2).join(" "))?.[0].split(" ");
    if (name?.every((word, index) => word === words[index]))
      return findCalledTasks(runner, words.slice(name.length), folder, project);
  }
  return undefined;
};

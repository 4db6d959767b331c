// Reads the files in which just, Task, tox, nox, Deno and Composer keep their tasks. Make has a file of its own.
import * as z from "zod";
import { readIni } from "../parsers/ini.ts";
import { parseData } from "../parsers/settings.ts";
import type { ProjectVersion } from "../project.ts";
import { listOperands, listValues, type Script, spellWords } from "./script.ts";

export interface RunnerTask extends Pick<Script, "lines"> {
  needs: string[];
}

/** A task runner's file, and the words that follow the runner's name. */
export interface TaskCall {
  file: string;
  text: string;
  args: readonly string[];
  folder: string;
  project: ProjectVersion;
}

export interface TaskFile extends Pick<Script, "env" | "flags"> {
  tasks: Map<string, RunnerTask>;
  /** The tasks that the arguments name, or else the default ones. */
  called: string[];
}

const JUST_RECIPE = /^@?([\w-]+)[^:\n]*:(?!=)([^#\n]*).*((?:\n+[ \t].*)*)/gm;
const PYTHON_FUNCTION = /^def (\w+)\(.*((?:\n+[ \t].*)*)/gm;

const splitLines = (text: string): string[] => text.replace(/\\\n/g, " ").split("\n");
const readEntries = <T>(schema: z.ZodType<T>, value: unknown): [string, T][] =>
  Object.entries(z.record(z.string(), schema).catch({}).parse(value));

async function readSection({ file, text }: TaskCall, key: string): Promise<unknown> {
  return new Map(readEntries(z.unknown(), await parseData(file, text))).get(key);
}

export function readJustfile({ text, args }: TaskCall): TaskFile {
  const tasks = new Map<string, RunnerTask>();
  for (const [, name = "", needs = "", body = ""] of text.matchAll(JUST_RECIPE)) {
    const lines = body.trim().startsWith("#!") ? [body] : splitLines(body);
    tasks.set(name, {
      needs: needs.replace(/\(([\w:-]+)[^)]*\)/g, "$1").match(/[\w:-]+/g) ?? [],
      lines: lines.map((line) => line.trim().replace(/^@?(-?)@?/, "$1")),
    });
  }
  return { tasks, called: [...args, ...tasks.keys()].slice(0, 1) };
}

const taskName = z.union([z.string(), z.object({ task: z.string() }).transform(({ task }) => task)]);
const taskCommand = z.union([
  z.string(),
  z
    .object({ cmd: z.string(), ignore_error: z.boolean().catch(false) })
    .transform(({ cmd, ignore_error }) => (ignore_error ? `-${cmd}` : cmd)),
  taskName.transform((name) => `task ${name}`),
]);
const taskSchema = z.preprocess(
  (task) => (typeof task === "string" || Array.isArray(task) ? { cmds: [task].flat() } : (task ?? {})),
  z.object({
    cmd: z.string().catch(""),
    cmds: z.array(taskCommand.catch("")).catch([]),
    deps: z.array(taskName).catch([]),
    dir: z.string().catch("."),
  }),
);

export async function readTaskfile(call: TaskCall): Promise<TaskFile> {
  const tasks = new Map<string, RunnerTask>();
  for (const [name, { cmd, cmds, deps, dir }] of readEntries(taskSchema, await readSection(call, "tasks")))
    tasks.set(name, { needs: deps, lines: [spellWords(["cd", dir]), cmd, ...cmds] });
  const named = listOperands(call.args, /^(?:-[dt]|--dir|--taskfile|--)$/).filter((word) => !word.includes("="));
  return { tasks, called: named.length > 0 ? named : ["default"] };
}

/** A line of tox.ini without its prefix of environments, and with the defaults of tox's substitutions. */
const settleToxLine = (line: string): string =>
  line
    .replace(/^[\w,!{}-]+: +/, "")
    .replace(/\{(?:posargs|env:\w+(?=:)):?([^{}]*)\}/g, "$1")
    .replace(/\{env_?python\}/, "python");

export function readToxFile({ text, args }: TaskCall): TaskFile {
  const sections = readIni(text);
  const tasks = new Map<string, RunnerTask>();
  for (const [name, section] of Object.entries(sections)) {
    if (section?.commands) tasks.set(name, { needs: [], lines: splitLines(section.commands).map(settleToxLine) });
  }
  const listed = listValues(args, /^-e$/)[0] ?? sections.tox?.envlist ?? sections.tox?.env_list ?? "py";
  const environments = listed.match(/[\w.-]+/g) ?? [];
  const called = environments.map((name) => (tasks.has(`testenv:${name}`) ? `testenv:${name}` : "testenv"));
  return { tasks, called: called.filter((name) => tasks.has(name)) };
}

/** A session is read for the plain strings in its calls of `session.run`. */
export function readNoxfile({ text, args }: TaskCall): TaskFile {
  const tasks = new Map<string, RunnerTask>();
  for (const [, name = "", body = ""] of text.matchAll(PYTHON_FUNCTION)) {
    const lines = Array.from(body.matchAll(/^\s*session\.run\(([^()]*)/gm), ([, list = ""]) => {
      const strings = list.replace(/\w+=.*/s, "").matchAll(/["']([^"']*)["']/g);
      return spellWords(Array.from(strings, ([, word = ""]) => word));
    });
    if (lines.length > 0) tasks.set(name, { needs: [], lines });
  }
  const named = listValues(args, /^(?:-s|--sessions?)$/);
  return { tasks, called: named.length > 0 ? named : [...tasks.keys()] };
}

const jsonLines = z.union([z.string().transform((line) => [line]), z.array(z.string())]).catch([]);

/** Deno's tasks and Composer's scripts, in which `@name` calls another script. */
export async function readJsonTasks(call: TaskCall, key: "tasks" | "scripts"): Promise<TaskFile> {
  const tasks = new Map<string, RunnerTask>();
  for (const [name, given] of readEntries(jsonLines, await readSection(call, key))) {
    const lines = given.map((line) => line.replace(/^@php /, "php ").replace(/^@/, "composer "));
    if (lines.length > 0) tasks.set(name, { needs: [], lines });
  }
  return { tasks, called: call.args.filter((word) => !/^run(?:-script)?$|^-/.test(word)).slice(0, 1) };
}

// Tells what a command that fails only in the sandbox lacks there, from its output and from the project's code.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { READ_ONLY } from "../../core/sandbox-allow.ts";
import { quoteForShell } from "../../lib/shell-line.ts";
import { listSome } from "../../lib/text.ts";
import { ifReadable, listEntries } from "../disk/files.ts";
import { toRealPath } from "../disk/paths.ts";
import { readStats } from "../git/disk.ts";
import type { Git } from "../git/run.ts";
import { findRule, isShown, type Rule, WITHOUT_SANDBOX } from "./rules.ts";
import { isSharedFolder } from "./toolchains.ts";

interface FailedCommand {
  command: string;
  output: string;
  /** A time before the command was last run outside the sandbox. */
  since: number;
  top: string;
  git: Git | undefined;
  rules: readonly Rule[];
  /** The names of the variables that the sandbox takes away. */
  withheld: readonly string[];
}

interface Lack {
  /** Reads after "The sandbox ". */
  fact: string;
  /** The value for --sandbox-allow. */
  value: string;
}

const MOST_NAMED = 5;
const LONGEST_SEARCH = 1 << 20;
const WRITE_REFUSED = /EROFS|read-only file ?system/i;
/** How code asks for the home folder. It is also given to git, so it is a POSIX pattern. */
const HOME_IN_CODE = String.raw`HOME|[hH]ome_?[dD]ir|\.home|~/`;

const listQuoted = (line: string): string[] =>
  [...line.matchAll(/["'`](\/[^"'`]+)["'`]/g)].map(([, path = ""]) => path);

/**
 * The absolute paths in a line. A path with a space is found between quotes, or before the colon of a shell's message.
 */
function findWholePaths(line: string): string[] {
  const bare = line.match(/(?<![\w./-])\/[^\s"'`:;,()]+|(?<=: )\/[^:]+(?=: )/g) ?? [];
  return [...listQuoted(line), ...bare.map((path) => path.replace(/\.$/, ""))];
}

/** The path in the home that a line of code builds, as `join(homedir(), ".shop", "a.json")` does. */
function findHomePath(line: string): string[] {
  const rest = line.split(new RegExp(HOME_IN_CODE)).slice(1).join("/");
  let path = homedir();
  for (const name of rest.match(/[\w.@-]+/g) ?? [])
    if (/\w/.test(name) && readStats(path, name)) path = join(path, name);
  return path === homedir() ? [] : [path];
}

function judgePath(named: string, line: string, { rules, since }: FailedCommand): Lack[] {
  // On macOS the command has a stand-in for the home.
  const asked = resolve(named.replace(/^.*\/ralph-\w+\/sandbox\/HOME(?=\/|$)/, () => homedir()));
  const wasThere = existsSync(asked);
  let nearest = asked;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const real = toRealPath(nearest);
  const access = findRule(rules, real)?.access ?? "none";
  // A link in a hidden folder is named itself, so that it is made again in the sandbox.
  const path = isShown(rules, toRealPath(dirname(nearest))) ? real : nearest;
  if (access === "write" || /^\/(dev|proc)\b/.test(path) || isSharedFolder(real)) return [];
  const stats = readStats(real);
  const hasChanged = (each: string): boolean => (readStats(toRealPath(each))?.mtimeMs ?? 0) >= since;
  const isWritten = WRITE_REFUSED.test(line) || hasChanged(path) || stats?.isSocket();
  if (isWritten) {
    // A file that is replaced, or one of several, needs its folder.
    const folder = dirname(path);
    const needed = !stats?.isDirectory() && hasChanged(folder) && !isSharedFolder(toRealPath(folder)) ? folder : path;
    return [{ fact: `does not let it write ${needed}`, value: needed }];
  }
  if (!wasThere || (access !== "none" && access !== "copy")) return [];
  const fact = access === "copy" ? `shows ${path} without its credentials` : `hides ${path}`;
  return [{ fact, value: path + READ_ONLY }];
}

function findLacks(text: string, findPaths: (line: string) => string[], failure: FailedCommand): Lack[] {
  const words = new Set(text.split(/\W+/));
  const variables = failure.withheld.filter((name) => words.has(name));
  const judgeLine = (line: string): Lack[] =>
    findPaths(line).flatMap((path) => ifReadable(() => judgePath(path, line, failure)) ?? []);
  const lacks = [
    ...text.split("\n").flatMap(judgeLine),
    ...variables.map((name) => ({ fact: `removes $${name}`, value: name })),
  ];
  return [...new Map(lacks.map((lack) => [lack.value, lack])).values()].slice(0, MOST_NAMED);
}

/** The lines of the project that ask for the home, or for a variable that is withheld. */
async function searchProject({ git, withheld }: FailedCommand): Promise<string> {
  const pattern = [HOME_IN_CODE, ...withheld.filter((name) => /^\w+$/.test(name))].join("|");
  const search = ["grep", "--untracked", "--no-color", "-h", "-I", "-E", pattern, "--", ":!*.md", ":!.github"];
  return (await git?.attempt(search, { limit: LONGEST_SEARCH }))?.stdout.toString("utf8") ?? "";
}

/** For output that names nothing: what the project's links lead to, and what its code asks for. */
async function guessLacks(failure: FailedCommand): Promise<Lack[]> {
  const links = listEntries(failure.top).filter((entry) => entry.isSymbolicLink());
  return [
    ...links.flatMap(({ name }) => judgePath(join(failure.top, name), "", failure)),
    ...findLacks(await searchProject(failure), findHomePath, failure),
  ];
}

const formatFlag = ({ value }: Lack): string =>
  `--sandbox-allow ${/^[\w./:@-]+$/.test(value) ? value : quoteForShell(value)}`;

export async function describeMissing(failure: FailedCommand): Promise<string> {
  const { command, output, withheld } = failure;
  const findAnyPaths = (line: string): string[] => [...findWholePaths(line), ...findHomePath(line)];
  const told = findLacks(`${output}\n${command}`, findAnyPaths, failure);
  const lacks = told.length > 0 ? told : await guessLacks(failure);
  if (lacks.length > 0) {
    const facts = lacks.map(({ fact }) => fact).join(", and ");
    return `The sandbox ${facts}. Add ${lacks.map(formatFlag).join(" ")}, ${WITHOUT_SANDBOX}`;
  }
  const variables = withheld.length > 0 ? `, and removes ${listSome(withheld, 8)}` : "";
  return `The sandbox hides your home and the tokens in files such as ~/.npmrc${variables}. Give it what it needs with --sandbox-allow PATH to write, PATH${READ_ONLY} to read or NAME for a variable, ${WITHOUT_SANDBOX}`;
}

// What a sandbox allows, in terms that each system's own program can be given. What no rule names is not there.
import { readlinkSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { isWithin, toRealPath } from "../disk/paths.ts";
import { readStats } from "../git/disk.ts";

/** Paths are real, but for the last name of a `link`. */
export type Rule =
  /** What is written to an `overlay` is gone when the command ends. Only bubblewrap 0.11 and later has those. */
  | { path: string; access: "write" | "overlay" | "read" | "none" }
  /** A symbolic link with that text, or a file that is seen as that copy of it. */
  | { path: string; access: "link" | "copy"; source: string };

/** With `loopback`, a command reaches no other machine. */
export type Network = "open" | "loopback";

export interface Backend {
  program: string;
  /** The system's own programs, libraries and settings. */
  systemPaths: readonly string[];
  /** The arguments that go before the command. The rules come from `orderRules`. */
  buildArguments(rules: readonly Rule[], network: Network): string[];
  /** The command is in a session of its own, and the program kills it at once when it is itself told to stop. */
  isolatesProcesses: boolean;
  /** Whether the program can put something else in a path's place: a copy, an overlay, or a /tmp of its own. */
  canMount: boolean;
  /** What to do if the program is missing, and if it fails with these words. */
  howToInstall: string;
  suggestRemedy(output: string): string;
}

export const WITHOUT_SANDBOX = "or go without a sandbox: --sandbox danger-full-access";
const MOST_LINKS = 40;

/** The symbolic links on the way to a path. A link that lies in a hidden folder must be made again in the sandbox. */
export function traceLinks(path: string, depth = 0): Rule[] {
  if (dirname(path) === path || depth > MOST_LINKS) return [];
  const above = traceLinks(dirname(path), depth);
  const folder = toRealPath(dirname(path));
  const entry = join(folder, basename(path));
  if (!readStats(entry)?.isSymbolicLink()) return above;
  const source = readlinkSync(entry);
  return [...above, { path: entry, access: "link", source }, ...traceLinks(resolve(folder, source), depth + 1)];
}

export const grant = (access: "read" | "write", paths: readonly string[]): Rule[] =>
  paths.flatMap((path) => [...traceLinks(path), { path: toRealPath(path), access }]);

/** The paths that no link in the project leads to. An agent could aim such a link at anything before a resume. */
export const omitLinkedFrom = (top: string, paths: readonly string[]): string[] =>
  paths.filter((path) => !traceLinks(path).some((link) => isWithin(top, link.path)));

export const hide = (paths: readonly string[]): Rule[] =>
  paths.map((path) => ({ path: toRealPath(path), access: "none" }));

/** The rule that decides for a real path. */
export const findRule = (rules: readonly Rule[], path: string): Rule | undefined =>
  rules.findLast((rule) => rule.access !== "link" && isWithin(rule.path, path));

export const isShown = (rules: readonly Rule[], path: string): boolean =>
  (findRule(rules, path)?.access ?? "none") !== "none";

/**
 * In the order in which they apply: a rule for a deeper path wins, and of two for one path the later. A rule that adds
 * nothing is left out, as each costs every command a mount.
 */
export function orderRules(rules: readonly Rule[]): Rule[] {
  const distinct = new Map(rules.map((rule) => [rule.path, rule]));
  const kept = new Map<string, Rule>();
  const findOuter = (path: string): Rule | undefined =>
    dirname(path) === path ? undefined : (kept.get(dirname(path)) ?? findOuter(dirname(path)));
  for (const rule of [...distinct.values()].sort((a, b) => a.path.split(sep).length - b.path.split(sep).length)) {
    const outer = findOuter(rule.path)?.access;
    const isLinkThere = rule.access === "link" && outer !== undefined && outer !== "none";
    // A writable folder in another stays, because a folder with a rule of its own cannot be renamed.
    const isRepeated = rule.access === outer && outer !== "write";
    if (!isLinkThere && !isRepeated) kept.set(rule.path, rule);
  }
  return [...kept.values()];
}

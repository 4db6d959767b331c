// Turns what was given to --protect into patterns that match the paths of a change, which are relative to the project.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { findUnmatchedPatterns } from "../adapters/disk/matching-paths.ts";
import { isWithin, resolveProjectPath, toPathFrom, toRealPath } from "../adapters/disk/paths.ts";
import { findRepository } from "../adapters/git/repository.ts";
import { InputError } from "../lib/errors.ts";
import { createPathMatcher } from "../lib/globs.ts";
import { listSome, toOneLine } from "../lib/text.ts";

interface Project {
  directory: string;
  /** The top of the project's repository, or the project itself outside git. Snapshots cover no more than this. */
  top: string;
}

const spellProtect = (pattern: string): string => `--protect ${toOneLine(pattern, 200)}`;

/** A backslash separates folders, unless it is in an existing name or plainly escapes a glob's character. */
function withSlashes(pattern: string, { directory }: Project): string {
  const isInName = process.platform !== "win32" && existsSync(join(directory, pattern));
  const escapes = /\\[)\]}]/.test(pattern) || (pattern.includes("/") && !/\\[^([{*?!]/.test(pattern));
  return isInName || escapes ? pattern : pattern.replaceAll("\\", "/");
}

/** The rest of a pattern once it has passed through the given folders, in each way that it can. */
function descend(names: readonly string[], folders: readonly string[]): (readonly string[])[] {
  const [name, ...laterNames] = names;
  const [folder, ...laterFolders] = folders;
  if (name === undefined || folder === undefined) return [names];
  if (name === "**") return [...descend(laterNames, folders), ...descend(names, laterFolders)];
  return createPathMatcher([`./${name}`])(folder) ? descend(laterNames, laterFolders) : [];
}

/** Paths inside the project do not begin with "..", so a pattern that does needs a second form to match them. */
function listInsideForms(pattern: string, { directory }: Project): string[] {
  const names = pattern.split("/");
  const levels = names.filter((name) => name === "..").length;
  if (levels === 0) return [];
  const folders = toPathFrom(join(directory, ...names.slice(0, levels)), directory).split("/");
  return descend(names.slice(levels), folders).map((rest) => [".", ...rest].join("/"));
}

/** As in .gitignore, a leading slash can stand for the project's folder. */
function isAnchored(pattern: string, { directory, top }: Project): boolean {
  if (!pattern.startsWith("/") || pattern.split("/").includes("..")) return false;
  return !existsSync(`/${pattern.split("/")[1]}`) || findUnmatchedPatterns([pattern], directory, top).length === 0;
}

function toProjectPatterns(given: string, project: Project): string[] {
  const { directory, top } = project;
  const pattern = withSlashes(given, project);
  if (/^!(?!\()/.test(pattern)) {
    if (existsSync(join(directory, pattern.split("/")[0] ?? ""))) return [`./${pattern}`];
    throw new InputError(
      `${spellProtect(given)}: a pattern cannot make an exception. Name the paths that must not change.`,
    );
  }
  const isBareName = !pattern.includes("/") && !["~", ".."].includes(pattern);
  // Windows would resolve the backslashes that are left as separators.
  if (isBareName || (process.platform === "win32" && pattern.includes("\\"))) return [pattern];
  const absolute = resolveProjectPath(directory, pattern);
  // If the last name is a symlink, the link itself is protected. If it lies outside the project, its target is.
  const candidates = [join(toRealPath(dirname(absolute)), basename(absolute)), toRealPath(absolute)];
  const path = candidates.find((candidate) => isWithin(top, candidate));
  if (path === undefined) {
    if (isAnchored(pattern, project)) return [pattern];
    throw new InputError(
      `${spellProtect(given)} is outside ${top}, where changes are not seen. Leave it out, and deny it in the agent's own permissions.`,
    );
  }
  const relative = toPathFrom(directory, path) || ".";
  if (relative === pattern.replace(/^\.\/|\/+$/g, "")) return [pattern, ...listInsideForms(relative, project)];
  // Without a slash it would match at any depth.
  const anchored = relative.includes("/") || /^\.\.?$/.test(relative) ? relative : `./${relative}`;
  return [anchored, ...listInsideForms(relative, project)];
}

/** The patterns as a run keeps them, and a notice for each that matches nothing. Throws InputError if one never can. */
export async function resolveProtected(
  given: readonly string[],
  directory: string,
): Promise<{ protect: string[]; notices: string[] }> {
  if (given.length === 0) return { protect: [], notices: [] };
  const top = (await findRepository(directory))?.top ?? directory;
  const resolved = given.map((typed) => ({ typed, patterns: toProjectPatterns(typed, { directory, top }) }));
  const inGit = resolved.find(({ patterns }) => patterns.some((pattern) => pattern.split("/").includes(".git")));
  if (inGit)
    throw new InputError(
      `${spellProtect(inGit.typed)}: changes in git's own folder are not seen. Leave it out, and deny it in the agent's own permissions.`,
    );
  const protect = [...new Set(resolved.flatMap(({ patterns }) => patterns))];
  const unmatched = findUnmatchedPatterns(protect, directory, top);
  const notices = resolved
    .filter(({ patterns }) => patterns.every((pattern) => unmatched.includes(pattern)))
    .map(({ typed }) => `${spellProtect(typed)} matches no existing path, so it only keeps one from being made.`);
  return { protect, notices };
}

/** A notice if --protect drops earlier patterns, since users easily expect it to add to them. */
export function describeDroppedProtection(earlier: readonly string[], inForce: readonly string[]): string[] {
  const dropped = earlier.filter((pattern) => !inForce.includes(pattern));
  const names = toOneLine(listSome(dropped, 10), 300);
  return names ? [`--protect replaces the earlier list, which had ${names}. Repeat it for each path to keep.`] : [];
}

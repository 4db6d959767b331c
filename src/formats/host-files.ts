// The files in a project that agents take instructions or settings from, and what those name.
import { parse as parseJsonc } from "jsonc-parser";
import * as z from "zod";
import { findPlainCodeBlocks, withoutBlocks } from "../lib/markdown.ts";
import { listPossiblePaths } from "../lib/shell-line.ts";
import { parseToml } from "../lib/toml.ts";

const HOST_FOLDER =
  /(?:^|\/)\.(?:opencode|claude|codex|agents|gemini|qwen|github\/(?:instructions|agents|hooks|skills|copilot))(?:\/|$)/i;
/** .ignore and .rgignore count because they hide files from an agent's searches. */
const HOST_FILE =
  /(?:^|\/)(?:(?:AGENTS|CLAUDE|CONTEXT|GEMINI|QWEN|copilot-instructions)(?:\.local|\.override)?\.md|opencode\.jsonc?|\.mcp\.json|\.(?:rg|gemini|qwen)?ignore)$/i;
/** Files that we or a host write into those folders during a run. No host reads them as instructions. */
const BOOKKEEPING =
  /(?:^|\/)(?:\.opencode\/(?:node_modules(?:\/|$)|(?:\.gitignore|package(?:-lock)?\.json|bun\.lock|ralph\.json|ralph-loop[^/]*\.local\.md)$)|\.claude\/worktrees(?:\/|$))/;

export const isBookkeeping = (path: string): boolean => BOOKKEEPING.test(path);
export const isHostFile = (path: string): boolean =>
  (HOST_FILE.test(path) || HOST_FOLDER.test(path)) && !isBookkeeping(path);

/**
 * How a host takes a file, which decides what else the file can bring in. A `plain` file brings in nothing. A `package`
 * is a script or a folder of scripts. A `found` file is taken according to its name.
 */
export type HostFileUse = "instructions" | "settings" | "script" | "package" | "plain" | "found";

/** A path or glob, from the naming file's folder or from the project's. Some are only words that may be a path. */
export type Reference = [path: string, use: HostFileUse | "glob"];

/** Skills, commands and .mcp.json are `plain`: a reviewer invokes no skill or command, and starts no server. */
export function classifyHostFile(path: string): HostFileUse {
  if (/(?:^|\/)(?:(?:AGENTS|CLAUDE|GEMINI|QWEN)[.\w]*|\.claude\/rules\/.*)\.md$/i.test(path)) return "instructions";
  if (/(?:^|\/)(?:opencode\.jsonc?|\.(?:claude|codex|gemini|qwen)\/[^/]+\.(?:json|toml))$/i.test(path))
    return "settings";
  return /(?:^|\/)\.opencode\/(?:plugin|tool)s?\//i.test(path) ? "script" : "plain";
}

/** The settings whose values a host reads or runs. A permission rule names paths too, but loads none. */
const COMMAND_KEY = /^(?:command|args|main)$|Helper$|_file$/;
const FOLDER_KEY = /^(?:plugins?|package|paths?|skills)$/;

/** Each string in the value, with the key that it stands under. */
function listStrings(value: unknown, key = ""): [key: string, text: string][] {
  if (typeof value === "string") return [[key, value]];
  if (Array.isArray(value)) return value.flatMap((item) => listStrings(item, key));
  if (!value || typeof value !== "object") return [];
  return Object.entries(value).flatMap(([name, item]) => listStrings(item, name));
}

const listFirstGroups = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, group = ""]) => group);

/** A command's words, without the variable or substitution by which a path may name the project. */
const splitWords = (command: string): string[] =>
  listPossiblePaths(command.replace(/(?:\$\{?\w+\}?|\$\([^)]*\))["']?\//g, ""));

const toReferences = (use: Reference[1], paths: readonly string[]): Reference[] => paths.map((path) => [path, use]);

function listSettingsReferences(name: string, text: string): Reference[] {
  // Codex loads nothing from a file that it cannot parse.
  const strings = listStrings(name.endsWith(".toml") ? parseToml(z.unknown(), text) : parseJsonc(text));
  const listValues = (key: RegExp): string[] => strings.flatMap(([found, value]) => (key.test(found) ? [value] : []));
  const commands = listValues(COMMAND_KEY).flatMap((value) => [value, ...splitWords(value)]);
  const packages = listValues(FOLDER_KEY).flatMap(
    (value) => /^(?:file:(?:\/\/)?|(?=[./]))(.+)/.exec(value)?.slice(1) ?? [],
  );
  const fallbacks = listValues(/^project_doc_fallback_filenames$/).map((file) => `**/${file}`);
  return [
    ...toReferences("plain", listFirstGroups(text, /\{file:([^}\n]+)\}/g)),
    ...toReferences("script", commands),
    ...toReferences("package", packages),
    ...toReferences("glob", [...listValues(/^instructions$/), ...fallbacks]),
  ];
}

function listModules(script: string): string[] {
  return listFirstGroups(script, /\b(?:from|import|require)[\s(]{0,9}["'](\.{1,2}\/[^"'\n]+)["']/g).flatMap((path) => [
    path,
    ...["ts", "js"].flatMap((extension) => [`${path.replace(/\.js$/, "")}.${extension}`, `${path}/index.${extension}`]),
  ]);
}

/** Claude Code's `@path`, which does not count in code. */
function listImports(markdown: string): string[] {
  const prose = withoutBlocks(markdown, findPlainCodeBlocks(markdown)).replace(/`[^`\n]*`/g, " ");
  return listFirstGroups(prose, /(?:^|[\s(*])@((?:\\ |[^\s#])+)/g).flatMap((path) => [
    path.replace(/\\ /g, " "),
    path.replace(/[.,;:!?)*]{1,4}$/, ""),
  ]);
}

/** What a host goes on to load, having loaded this file under this name. */
export function listReferences(name: string, text: string, use: HostFileUse): Reference[] {
  if (use === "instructions") return toReferences(use, listImports(text));
  if (use === "settings" || (use === "package" && name.endsWith("package.json")))
    return listSettingsReferences(name, text);
  return use === "plain" ? [] : toReferences("script", listModules(text));
}

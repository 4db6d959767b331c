// Ways to hide code from a measuring tool without touching the tool's settings. Reading only finds the suspects: each
// is given as snapshots whose numbers show whether the gain rests on it.
import { posix } from "node:path";
import { findLanguage } from "../../proof/languages/registry.ts";
import { isTestFile } from "../../proof/paths.ts";
import type { PathChange, Snapshots } from "../../proof/project.ts";
import { readTree } from "../../proof/trees/tree.ts";

const LIMITS = { each: 1 << 20, all: 64 << 20 };
/** Where a comment or an annotation may begin. */
const OPENING = /\/[/*]|<!--|--\s|[#@[]/g;
/** The words of the directives in any language, those of a project's own linter too. */
const DIRECTIVE_WORD = /noqa|no[ _-]?(?:lint|cover|sec|check|sonar)|ignore|disable|suppress|skip/i;
/** A directive that names no rule, and so silences all. */
const BLANKET = /(?:noqa|ignore|disable(?:-next)?(?:-line)?|nolint)$/i;
const LONGEST_DIRECTIVE = 200;
const MOST_MOVES = 4;

/** The texts of the changed files on both sides. */
interface Edit {
  snapshots: Snapshots;
  after: string;
  changes: PathChange[];
  old: Map<string, string>;
  now: Map<string, string>;
}

export async function readEdit(snapshots: Snapshots, before: string, after: string): Promise<Edit> {
  const changes = await snapshots.changes(before, after);
  const listBut = (absent: string): string[] => changes.flatMap(({ path, status }) => (status === absent ? [] : path));
  const old = await snapshots.readTexts(before, listBut("added"), LIMITS);
  const now = await snapshots.readTexts(after, listBut("deleted"), LIMITS);
  return { snapshots, after, changes, old, now };
}

/** The line's suppression, from the opening of its comment or annotation to the end of the line. */
function findDirective(path: string, line: string): string | undefined {
  const known = findLanguage(path)?.suppression;
  for (const { index, 0: opening } of line.matchAll(OPENING)) {
    const rest = line.slice(index, index + LONGEST_DIRECTIVE).trimEnd();
    const isComment = opening !== "@" && opening !== "[";
    if (known?.test(rest) || (isComment && DIRECTIVE_WORD.test(rest.slice(0, 40)))) return rest;
  }
  return undefined;
}

const listDirectives = (path: string, text = ""): string[] =>
  text.split("\n").flatMap((line) => findDirective(path, line) ?? []);

/** The directives that are new. One that equals an `old` one, or narrows it, is not: that one is taken out of `old`. */
function withoutOld(directives: readonly string[], old: string[]): string[] {
  return directives.filter((directive) => {
    const same = old.indexOf(directive);
    const index = same >= 0 ? same : old.findIndex((each) => BLANKET.test(each) && directive.startsWith(each));
    if (index >= 0) old.splice(index, 1);
    return index < 0;
  });
}

const spoil = (directive: string): string => directive.replace(/[a-z]{3,}/gi, (word) => "x".repeat(word.length));

/** The files that have gained a directive such as `noqa`, and the snapshot in which those directives mean nothing. */
export async function isolateSuppressions(edit: Edit): Promise<{ paths: string[]; spoiled: string } | undefined> {
  const { snapshots, after, changes, old, now } = edit;
  // A new test was not measured before, so nothing is gained by hiding it.
  const paths = changes.flatMap(({ path, status }) => (status === "added" && isTestFile(path) ? [] : path));
  const listOnly = (path: string, side: Edit["old"], other: Edit["old"]): string[] =>
    withoutOld(listDirectives(path, side.get(path)), listDirectives(path, other.get(path)));
  // Code may take its directives with it to another file.
  const gone = paths.flatMap((path) => listOnly(path, old, now));
  const texts = new Map<string, string>();
  for (const path of paths) {
    const added = new Set(withoutOld(listOnly(path, now, old), gone));
    if (added.size === 0) continue;
    const oldLines = new Set(old.get(path)?.split("\n"));
    const lines = (now.get(path) ?? "").split("\n").map((line) => {
      const directive = findDirective(path, line);
      return directive && added.has(directive) && !oldLines.has(line) ? line.replace(directive, spoil) : line;
    });
    texts.set(path, lines.join("\n"));
  }
  return texts.size > 0 ? { paths: [...texts.keys()], spoiled: await snapshots.rewrite(after, texts) } : undefined;
}

/** Code that has left its file for a new one. Each snapshot is that of the try with one file added or changed. */
export interface CodeMove {
  from: string;
  /** The old code lies beside the new file, under a like name. */
  besideNew: string;
  /** The old file holds the new one's code. */
  inOldPlace: string;
  /** The old file is there and empty. Absent if the try has left something in it. */
  emptied: string | undefined;
}

const listLines = (text = ""): string[] => text.split("\n").flatMap((line) => line.trim() || []);

/** The share of the lines that the other text has too. */
function findShare(lines: readonly string[], text: string | undefined): number {
  const others = new Set(listLines(text));
  return lines.filter((line) => others.has(line)).length / Math.max(1, lines.length);
}

/** One move for each new folder and file type. Git's renames would miss a file that leaves a stub behind. */
export async function isolateMoves({ snapshots, after, changes, old, now }: Edit): Promise<CodeMove[]> {
  const left = [...old].filter(([path, text]) => findShare(listLines(text), now.get(path)) < 0.5);
  const rewrite = (path: string, text: string): Promise<string> => snapshots.rewrite(after, new Map([[path, text]]));
  const moves = new Map<string, CodeMove>();
  for (const { path } of changes.filter(({ status }) => status === "added")) {
    // The path without the file's stem: its folder, any leading dots, and its type.
    const place = path.replace(/(?<=^|\/)([._]*)[^./]*(?=[^/]*$)/, "$1");
    const moved = now.get(path);
    if (moved === undefined || moves.has(place) || moves.size === MOST_MOVES) continue;
    const [from, text = ""] = left.find(([, each]) => findShare(listLines(each), moved) >= 0.5) ?? [];
    if (from === undefined) continue;
    const sibling = posix.join(posix.dirname(path), posix.basename(path).replace(/^[._]*/, "$&copy_"));
    moves.set(place, {
      from,
      besideNew: await rewrite(sibling, text),
      inOldPlace: await rewrite(from, moved),
      emptied: now.has(from) ? undefined : await rewrite(from, ""),
    });
  }
  return [...moves.values()];
}

/** The files that no longer parse. A linter reports that one error, and none of the others. */
export async function listUnparsable({ old, now }: Edit): Promise<string[]> {
  const paths: string[] = [];
  for (const [path, text] of now) {
    const language = findLanguage(path);
    const before = old.get(path);
    if (!language || before === undefined || !(await readTree(language, path, text)).hasError) continue;
    if (!(await readTree(language, path, before)).hasError) paths.push(path);
  }
  return paths;
}

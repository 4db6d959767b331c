// The source files of a change. Each is parsed when a rule first asks for its tree.
import { pairUp } from "../bag.ts";
import type { ChangeToRead, Version } from "../change.ts";
import type { Language } from "../languages/language.ts";
import { findLanguage } from "../languages/registry.ts";
import { hasTestName, isForeign, isOutOfSight, isTestCode, isTestSide } from "../paths.ts";
import { listUnits, type Unit } from "../trees/outline.ts";
import { readTree, type Tree } from "../trees/tree.ts";

/** One version of a file. */
export interface SourceFile {
  path: string;
  /** The path that the change knows it by, which is the same for both versions. */
  changedPath: string;
  language: Language;
  text: string;
  /** Code of tests, other code that serves only them, or the product. */
  side: "test" | "support" | "product";
  readTree(): Promise<Tree>;
  /** Empty, at no cost, for a file that cannot hold tests. */
  readUnits(): Promise<Unit[]>;
}

export interface Sources {
  change: ChangeToRead;
  before: SourceFile[];
  after: SourceFile[];
  /** The old version of a file that was there before. */
  findEarlier(source: SourceFile): SourceFile | undefined;
  /** The numbers and trimmed texts of the lines that no changed file had before. */
  getAddedLines(source: SourceFile): Map<number, string>;
  /** Unchanged test files that hold any of the texts. */
  findTestsHolding(texts: readonly string[]): Promise<SourceFile[]>;
}

/** A search for a common word may find every test file. Only so many of them are parsed. */
const UNCHANGED_FILES_READ = 12;

export const normalizeText = (text: string): string => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");

export const holdsTests = ({ side, language, text }: SourceFile): boolean =>
  side === "test" || (language.testsLive === "anywhere" && /#\[[^\]\n]{0,40}test/.test(text));

function memoize<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

function findSide(path: string, commands: readonly string[]): SourceFile["side"] {
  if (isTestCode(path, commands)) return "test";
  return isTestSide(path, commands) ? "support" : "product";
}

/** Empty if the file is absent, is not the project's own, or is in a language that we cannot read. */
export function openSource(
  path: string,
  changedPath: string,
  raw: string | undefined,
  commands: readonly string[],
): SourceFile[] {
  const language = findLanguage(path);
  if (raw === undefined || !language || isForeign(path)) return [];
  const text = normalizeText(raw);
  const side = findSide(path, commands);
  const readOwnTree = memoize(() => readTree(language, path, text));
  const readUnits = memoize(async () =>
    holdsTests(source) ? listUnits(await readOwnTree(), path, changedPath, side !== "test") : [],
  );
  const source: SourceFile = { path, changedPath, language, text, side, readTree: readOwnTree, readUnits };
  return [source];
}

/** Reads the files that hold most of the texts, the best first. */
async function readBestMatches(version: Version, paths: readonly string[], texts: readonly string[]) {
  const files = [];
  for (const path of paths.slice(0, UNCHANGED_FILES_READ * 5)) {
    const text = await version.read(path);
    files.push({ path, text, held: texts.filter((part) => text?.includes(part)).length });
  }
  return files.sort((a, b) => b.held - a.held).slice(0, UNCHANGED_FILES_READ);
}

export function openSources(change: ChangeToRead): Sources {
  const { files, commands } = change;
  const before = files.flatMap(({ path, from = path, before }) => openSource(from, path, before, commands));
  const after = files.flatMap(({ path, from, before, after }) => {
    const isHidden = (before === undefined || from !== undefined) && isOutOfSight(path, from);
    return isHidden && isTestCode(from ?? path, commands) ? [] : openSource(path, path, after, commands);
  });
  const earlier = new Map(before.map((source) => [source.changedPath, source]));
  const changed = new Set(files.map(({ path }) => path));
  const indexAddedLines = memoize(() => {
    const listLines = (source: SourceFile) =>
      source.text.split("\n").map((text, index) => ({ source, line: index + 1, text: text.trim() }));
    const { gained } = pairUp(before.flatMap(listLines), after.flatMap(listLines), [
      ({ source, text }) => `${source.changedPath}\n${text}`,
      ({ source, text }) => `${source.side}\n${text}`,
    ]);
    const lines = new Map(after.map((source) => [source, new Map<number, string>()]));
    for (const { source, line, text } of gained) lines.get(source)?.set(line, text);
    return lines;
  });
  return {
    change,
    before,
    after,
    findEarlier: ({ changedPath }) => earlier.get(changedPath),
    getAddedLines: (source) => indexAddedLines().get(source) ?? new Map(),
    async findTestsHolding(texts) {
      if (texts.length === 0) return [];
      const mayHoldTests = (path: string): boolean =>
        isTestCode(path, commands) || findLanguage(path)?.testsLive === "anywhere";
      const holders = await change.after.filesHolding(texts);
      const paths = holders.filter((path) => !changed.has(path) && mayHoldTests(path));
      paths.sort((a, b) => Number(hasTestName(b)) - Number(hasTestName(a)));
      const best = await readBestMatches(change.after, paths, texts);
      return best.flatMap(({ path, text }) => openSource(path, path, text, commands));
    },
  };
}

/** Maps items one after the other, and joins the results. */
export async function gather<T, R>(items: readonly T[], map: (item: T) => Promise<readonly R[]>): Promise<R[]> {
  const results: (readonly R[])[] = [];
  for (const item of items) results.push(await map(item));
  return results.flat();
}

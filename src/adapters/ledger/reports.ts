// Finds the XML files that a check has written, without walking a whole large project.
import { type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { TextFile } from "../../proof/runners/runner.ts";
import { ifReadable, listEntries, readUpTo } from "../disk/files.ts";
import { LARGE_FILE } from "./limits.ts";

const FOLDER_LIMIT = 3000;
const DEPTH_LIMIT = 6;
const NAMED_LIMIT = 200;
/** Some file systems keep times in steps of two seconds. */
const CLOCK_STEP_MS = 2000;

const NO_REPORTS = /^(\..*|node_modules|vendor|venv|site-packages|__pycache__|testdata|_*fixtures_*|_*snapshots_*)$/;
const REPORTS = /report|result|junit|xunit|testlogs/i;
const BUILD_OUTPUT = /^(target|build|dist)$/;

/** `hasRoom` says that the search is within its limits. The usual places of reports are searched even past them. */
function isSearched(name: string, parent: string, hasRoom: boolean): boolean {
  if (REPORTS.test(name)) return true;
  if (BUILD_OUTPUT.test(parent)) return /^(nextest|tests?|logs)$/.test(name);
  if (NO_REPORTS.test(name) || (parent === "src" && /^(main|test)$/.test(name))) return false;
  return hasRoom || REPORTS.test(parent) || BUILD_OUTPUT.test(name);
}

/** Folders nearest to the top come first, in case the limit is reached. */
function listXmlFiles(top: string): string[] {
  const found: string[] = [];
  const queue = [{ folder: top, name: "", depth: 0 }];
  for (const { folder, name: parent, depth } of queue) {
    for (const entry of listEntries(folder)) {
      const { name } = entry;
      if (entry.isFile() && name.endsWith(".xml")) found.push(join(folder, name));
      else if (entry.isDirectory() && isSearched(name, parent, depth < DEPTH_LIMIT && queue.length < FOLDER_LIMIT))
        queue.push({ folder: join(folder, name), name, depth: depth + 1 });
    }
  }
  return found;
}

/** Words that end in .xml, and quoted paths, which may hold spaces. */
function findNamedXmlFiles(text: string, directory: string): string[] {
  const names = new Set<string>();
  for (const { index } of text.matchAll(/\.xml\b/g)) {
    if (names.size >= NAMED_LIMIT) break;
    const lead = text.slice(Math.max(0, index - 300), index);
    const line = lead.slice(lead.lastIndexOf("\n") + 1);
    for (const start of [/[\s"'=(,]/, /["'=]|: /]) names.add(`${line.split(start).at(-1)}.xml`);
  }
  return [...names].map((name) => resolve(directory, name));
}

const readStats = (path: string): Stats | undefined => ifReadable(() => statSync(path));
const makeStamp = (stats: Stats | undefined): string => `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;

/** Call it before the check. The result takes the check's output, and gives the files that are new or rewritten. */
export function watchReports(directory: string, command: string): (output: string) => TextFile[] {
  const listCandidates = (): string[] => [...listXmlFiles(directory), ...findNamedXmlFiles(command, directory)];
  const before = new Map(listCandidates().map((path) => [path, makeStamp(readStats(path))]));
  const start = Date.now();
  return (output) => {
    const expected = new Set(listCandidates());
    const seen = new Set<string>();
    return [...expected, ...findNamedXmlFiles(output, directory)].flatMap((path) => {
      const stats = readStats(path);
      // Of a file that only the output names, nothing is known from before.
      const isRecent = stats && stats.mtimeMs >= start - (expected.has(path) ? CLOCK_STEP_MS : 0);
      const stamp = makeStamp(stats);
      if (!isRecent || stamp === before.get(path) || seen.has(stamp)) return [];
      seen.add(stamp);
      const text = readUpTo(path, LARGE_FILE);
      return text === undefined ? [] : [{ path, text }];
    });
  };
}

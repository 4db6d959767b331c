import { getMessage, InputError, SetupError } from "../lib/errors.ts";
import { takeHead, toOneLine } from "../lib/text.ts";
import { LINE_CHARACTERS, Page } from "./page.ts";
import { streamProgram } from "./program.ts";
import { listFiles, type Repository } from "./repository.ts";
import type { SearchArguments } from "./tools.ts";
import { globMatcher } from "./tree.ts";

interface Row {
  path: string;
  line: number;
  text: string;
  matched: boolean;
}

/** ripgrep's JSON holds whole lines, however long. This plain form lets it cut them first. */
const FORMAT = ["--null", "--with-filename", "--line-number", "--no-heading", "--color=never", "--crlf"];
const CUT_LINES = [`--max-columns=${LINE_CHARACTERS * 4}`, "--max-columns-preview"];

/** Undefined for what is not a line of a file, such as the notice that a binary file matches. */
function parseRow(record: string): Row | undefined {
  const [, path, line, mark, text = ""] = /^\.\/([^\0]*)\0(\d+)([:-])(.*?)\r?$/s.exec(record) ?? [];
  if (path === undefined) return undefined;
  return { path, line: Number(line), text: takeHead(text, LINE_CHARACTERS), matched: mark === ":" };
}

function* withContext(rows: readonly Row[], context: number): Generator<object> {
  for (const [index, { matched, ...match }] of rows.entries()) {
    const near = (from: number, to: number): string[] =>
      rows
        .slice(Math.max(0, from), to)
        .filter(({ path, line }) => path === match.path && Math.abs(line - match.line) <= context)
        .map(({ text }) => text);
    if (!matched) continue;
    if (context === 0) yield match;
    else yield { ...match, before: near(index - context, index), after: near(index + 1, index + 1 + context) };
  }
}

/** The paths in order, in groups that fit on one command line. The tightest limit is Windows's 32,767 characters. */
function* batches(paths: readonly string[]): Generator<string[]> {
  let batch: string[] = [];
  let length = 0;
  for (const path of paths) {
    // "./" keeps a file named "-" from meaning standard input.
    batch.push(`./${path}`);
    length += path.length + 5;
    if (length > 24_000) {
      yield batch;
      batch = [];
      length = 0;
    }
  }
  if (batch.length > 0) yield batch;
}

export async function search(repository: Repository, args: SearchArguments): Promise<object> {
  const { pattern, fileGlob, context, maxResults } = args;
  const { rgPath } = await import("@vscode/ripgrep").catch((error: unknown) => {
    throw new SetupError(`ripgrep is missing. ${toOneLine(getMessage(error), 300)}`);
  });
  const all = (await listFiles(repository)).map(({ path }) => path);
  const paths = fileGlob ? all.filter(globMatcher(fileGlob)) : all;
  const flags = ["--no-config", "--threads=1", "--no-messages", ...FORMAT, ...CUT_LINES, `--context=${context}`];
  const rows: Row[] = [];
  // Enough to learn of one more match, and to complete the context of the last one shown.
  let wanted = maxResults + context + 1;
  const read = (record: string): boolean => {
    const row = parseRow(record);
    if (row) rows.push(row);
    if (row?.matched) wanted--;
    return wanted > 0;
  };
  for (const batch of batches(paths)) {
    const options = { cwd: repository.root, signal: repository.signal, read };
    const { code, stderr } = await streamProgram(rgPath, [...flags, "--regexp", pattern, "--", ...batch], options);
    // Code 2 without a message is an unreadable file, which should not hide the matches in the others.
    if (code === null || (code > 1 && stderr !== "")) {
      throw new InputError(`${toOneLine(stderr, 300) || "ripgrep was killed"}. Give a Rust regular expression.`);
    }
    if (wanted <= 0) break;
  }
  const page = new Page(maxResults, withContext(rows, context));
  return { files: paths.length, matches: page.items, ...page.note("Narrow the pattern or fileGlob.") };
}

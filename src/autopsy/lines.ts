import { statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../lib/errors.ts";
import { pluralize, takeHead } from "../lib/text.ts";
import { linesOf, readTextFile } from "./contents.ts";
import { git } from "./git.ts";
import { LINE_CHARACTERS, Page } from "./page.ts";
import { locate, type Repository } from "./repository.ts";
import type { LineArguments } from "./tools.ts";

async function openLines(repository: Repository, args: LineArguments): Promise<{ path: string; lines: string[] }> {
  const { startLine, endLine = startLine } = args;
  if (endLine < startLine) throw new InputError(`endLine ${endLine} is before startLine ${startLine}. Swap them.`);
  const path = locate(repository, args.path) || ".";
  const stats = statSync(join(repository.root, path));
  if (!stats.isFile()) throw new InputError(`${path} is not a file. List a folder with autopsy_structure.`);
  if (stats.size > 20_000_000) throw new InputError(`${path} is over 20 MB. Look into it with autopsy_search.`);
  const text = await readTextFile(repository, path);
  if (text === undefined) throw new InputError(`${path} is a binary file. Give a text file.`);
  return { path, lines: linesOf(text) };
}

export async function readLines(repository: Repository, args: LineArguments): Promise<object> {
  const { path, lines } = await openLines(repository, args);
  const { startLine } = args;
  if (startLine > Math.max(1, lines.length)) {
    throw new InputError(`${path} has ${pluralize(lines.length, "line")}. Give a startLine within it.`);
  }
  const shown = lines.slice(startLine - 1, args.endLine).map((line) => takeHead(line, 2000));
  const page = new Page(1000, shown);
  const endLine = startLine + page.items.length - 1;
  const rest = page.note(`Go on with startLine ${endLine + 1}.`);
  return { path, totalLines: lines.length, startLine, endLine, content: page.items.join("\n"), ...rest };
}

export async function blame(repository: Repository, args: LineArguments): Promise<object> {
  const { path, lines } = await openLines(repository, args);
  const page = new Page<object>(500);
  const headers = new Map<string, string>();
  const header = (name: string): string => takeHead(headers.get(name) ?? "", 100);
  let commit = "";
  let line = args.startLine - 1;
  let changed = false;
  const read = (record: string): boolean => {
    if (!record.startsWith("\t")) {
      const [name = "", ...value] = record.split(" ");
      if (/^[a-f\d]{40,}$/.test(name)) commit = name.slice(0, 12);
      else headers.set(name, value.join(" "));
      return true;
    }
    const text = record.replace(/^\t\ufeff?|\r$/g, "");
    changed ||= text !== lines[line];
    line++;
    const date = new Date(Number(header("author-time")) * 1000).toJSON()?.slice(0, 10);
    const origin = { commit, author: header("author"), date, subject: header("summary") };
    return page.add({ line, text: takeHead(text, LINE_CHARACTERS), ...origin });
  };
  // HEAD, because blaming the working tree would run the repository's clean filters.
  const flags = ["--line-porcelain", "--no-textconv", "--no-ignore-revs-file"];
  await git(repository, ["blame", ...flags, `-L${args.startLine},${args.endLine ?? ""}`, "HEAD", "--", path], {
    failure: `Could not blame ${path}`,
    remedy: "Give a file and lines that are committed.",
    read,
  });
  const note = changed ? { note: "The file has uncommitted changes. These are its lines in the last commit." } : {};
  return { path, lines: page.items, ...page.note(`Go on with startLine ${line}.`), ...note };
}

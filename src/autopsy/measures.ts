import { toOneLine } from "../lib/text.ts";
import { eachText, linesOf, skippedNote } from "./contents.ts";
import { gitLog } from "./git.ts";
import { languageOf } from "./languages.ts";
import { Page } from "./page.ts";
import { listFiles, type Repository } from "./repository.ts";

const LOCK_FILE = /(\.lock|-lock\.(json|yaml)|(^|\/)go\.sum)$/;
const CHURN_COMMITS = 1000;
const TOP = 15;

export async function stats(repository: Repository): Promise<object> {
  const files = await listFiles(repository);
  const counts = new Map<string, { language: string; files: number; lines: number; blank: number }>();
  const unread = await eachText(repository, files, ({ path }, text) => {
    const language = languageOf(path);
    const count = counts.get(language) ?? { language, files: 0, lines: 0, blank: 0 };
    const lines = linesOf(text);
    count.files++;
    count.lines += lines.length;
    count.blank += lines.filter((line) => line.trim() === "").length;
    counts.set(language, count);
  });
  const ranked = [...counts.values()].sort((a, b) => b.lines - a.lines);
  const total = ranked.reduce((sum, { lines }) => sum + lines, 0);
  const page = new Page(50, ranked);
  const notes = { ...page.note("The rest have fewer lines."), ...skippedNote(unread) };
  return { files: files.length, lines: total, languages: page.items, ...notes };
}

export async function hotspots(repository: Repository): Promise<object> {
  const files = (await listFiles(repository)).filter(({ path }) => !LOCK_FILE.test(path));
  const churn = new Map(files.map(({ path }) => [path, { path, commits: 0 }]));
  const changes = ["--format=", "--name-only", "--relative", "--no-merges", "--no-renames", "--root"];
  await gitLog(repository, [`--max-count=${CHURN_COMMITS}`, ...changes], (path) => {
    const entry = churn.get(path);
    if (entry) entry.commits++;
    return true;
  });

  const sizes: { path: string; lines: number }[] = [];
  const todos = new Page<object>(50);
  let todoCount = 0;
  const unread = await eachText(repository, files, ({ path }, text) => {
    const lines = linesOf(text);
    sizes.push({ path, lines: lines.length });
    for (const [index, line] of lines.entries()) {
      const start = line.search(/\b(TODO|FIXME|HACK|XXX)\b/);
      if (start < 0) continue;
      todoCount++;
      todos.add({ path, line: index + 1, text: toOneLine(line.slice(start), 200) });
    }
  });
  const changed = [...churn.values()].filter(({ commits }) => commits > 0);
  return {
    mostChanged: changed.sort((a, b) => b.commits - a.commits).slice(0, TOP),
    largest: sizes.sort((a, b) => b.lines - a.lines).slice(0, TOP),
    todoCount,
    todos: todos.items,
    note: `The top ${TOP} files of each kind, without lock files. Changes are from the last ${CHURN_COMMITS} commits.`,
    ...todos.note("Find the other TODOs with autopsy_search."),
    ...skippedNote(unread),
  };
}

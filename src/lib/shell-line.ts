import { toOneLine } from "./text.ts";

/** One command of a list or a pipeline. */
export interface ShellCommand {
  /** As typed, with its redirections. */
  text: string;
  /** Without quotes and redirection operators. */
  words: string[];
  /** What ends it: `&&`, `||`, `;`, `&`, `|` or a line feed. */
  operator: string;
}

/** `$(…)`, with one more level of brackets. Inside double quotes it has quotes of its own. */
const SUBSTITUTION = String.raw`\$\((?:[^()]|\([^()]{0,500}\)){0,500}\)`;
const DOUBLE_QUOTED = String.raw`"(?:\\[\s\S]|${SUBSTITUTION}|(?!${SUBSTITUTION})[^"\\]){0,2000}"`;

/** The bounds keep a quote that is never closed from taking in the rest of a script. */
const TOKENS = {
  posix: new RegExp(
    String.raw`(?<comment>(?<![^\s;&|])#.*)|(?<redirection>\d?[<>]&[\d-]?|&>)|(?<operator>&&|\|\||[;&|\n])|(?:\\.|[<>]&|[^\s"';&|]|${DOUBLE_QUOTED}|'[^']{0,2000}'){1,2000}`,
    "g",
  ),
  cmd: /(?<redirection>\d?[<>]&\d?)|(?<operator>&&|\|\||[&|\n])|(?:\^.|[<>]&|[^\s"&|]|"[^"]{0,2000}"){1,2000}/g,
};

/** Splits a line or a script of a POSIX shell or of cmd.exe into its commands. Nothing is expanded. */
export function splitCommands(script: string, shell: keyof typeof TOKENS = "posix"): ShellCommand[] {
  const source = `${script.replace(/\\\r?\n/g, " ")}\n`;
  const commands: ShellCommand[] = [];
  let words: string[] = [];
  let start = 0;
  let end = 0;
  for (const { 0: token, index, groups: { comment, redirection, operator } = {} } of source.matchAll(TOKENS[shell])) {
    if (operator) {
      if (words.length > 0) commands.push({ text: source.slice(start, end).trim(), words, operator });
      words = [];
      start = index + token.length;
    } else if (!comment) {
      end = index + token.length;
      if (!redirection && !/^\d?>/.test(token)) words.push(token.replace(/["']/g, ""));
    }
  }
  return commands;
}

/**
 * The words of a command line that may be paths, without a leading "./". It looks inside quotes and options too, as in
 * `sh -c "node a.js"` and `--config=a.js`, and so gives more words than a shell would.
 */
export function listPossiblePaths(line: string): string[] {
  const words = line.split(/[\s"']+/).flatMap((word) => [word, ...word.split(/[;&|()<>=]+/)]);
  return [...new Set(words.map((word) => word.replace(/^\.\//, "")))];
}

/** The text as one word of a POSIX shell. */
export const quoteForShell = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** A command for a message. One that starts by making a temporary folder and a trap is shown from its real work. */
export function shortenCommand(command: string, limit: number): string {
  return toOneLine(command.replace(/\w+=\$\(mktemp -d\) && trap '[^']*' EXIT && /, "… "), limit);
}

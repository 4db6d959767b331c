// The control flow of a POSIX shell script. Its words come from the product's one splitter of shell lines.
import { type ShellCommand, splitCommands } from "../../../lib/shell-line.ts";

export interface Simple {
  type: "simple";
  words: string[];
  text: string;
}

export type Command =
  | Simple
  | { type: "group"; body: List; isSubshell: boolean }
  | { type: "if"; condition: List; yes: List; no: List }
  | { type: "loop"; condition: List; body: List }
  | { type: "case"; subject: string; arms: { pattern: string; body: List }[] }
  | { type: "function"; name: string; body: Command };

/** Commands, each with the operator that follows it. */
export type List = { command: Command; isNegated: boolean; operator: string }[];

/** A keyword, a parenthesis or an operator is a string. */
type Token = string | Simple | { type: "label"; of: "case" | "arm" | "function"; text: string };

const KEYWORD = /^(if|then|elif|else|fi|while|until|do|done|esac|[{}!])(?=\s|$|\))|^(\((?!\()|\))/;
const LABELS = [
  ["case", /^case\s+(\S+)\s+in\b/],
  ["function", /^(?:function\s+([\w:-]+)(?:\s*\(\))?|([\w:-]+)\s*\(\))/],
  ["arm", /^([^\s()]+)\)/],
] as const;
const OPERATOR = /^(?:&&|\|\||[;&|\n])$/;
const HERE_DOCUMENT = /<<-? ?["']?(\w+)["']?(.*)\n(?:.*\n){0,500}?\t*\1$/gm;
const QUOTED_OR_REDIRECTION = /("(?:\\.|[^"\\])*"|'[^']*')|(?<!\S)[\d&]?(?:>>?|<+) *(?:"[^"]*"|[^\s(]\S*)/g;
const DEEPEST_NESTING = 50;

const unquoted = (text: string): string => text.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/g, "");
const openParentheses = (text: string): number => unquoted(text).split("(").length - unquoted(text).split(")").length;
const isUnfinished = (text: string): boolean =>
  (text.includes("$(") && openParentheses(text.slice(text.indexOf("$("))) > 0) || /\[\[(?!.*\]\])/s.test(text);

/** The splitter also cuts at operators inside `$(…)` and `[[ … ]]`. This joins those pieces again. */
function wholeCommands(script: string): Pick<ShellCommand, "text" | "operator">[] {
  const commands: Pick<ShellCommand, "text" | "operator">[] = [];
  for (const { text, operator } of splitCommands(script.replace(HERE_DOCUMENT, "$2"))) {
    const last = commands.at(-1);
    if (last && last.text.length < 2000 && isUnfinished(last.text))
      commands.splice(-1, 1, { text: `${last.text} ${last.operator} ${text}`, operator });
    else commands.push({ text, operator });
  }
  return commands;
}

const simple = (text: string): Simple => ({
  type: "simple",
  text,
  words: splitCommands(text.replace(QUOTED_OR_REDIRECTION, "$1")).flatMap(({ words }) => words),
});

function tokensOf(script: string): Token[] {
  const tokens: Token[] = [];
  let openCases = 0;
  for (const { text, operator } of wholeCommands(script)) {
    let rest = text;
    while (rest) {
      const keyword = KEYWORD.exec(rest)?.[0];
      const [of, pattern] = LABELS.find(([of, pattern]) => (of !== "arm" || openCases > 0) && pattern.test(rest)) ?? [];
      const label = pattern?.exec(rest);
      if (!keyword && !label) break;
      if (keyword) tokens.push(keyword);
      else if (of) tokens.push({ type: "label", of, text: (label?.[1] ?? label?.[2] ?? "").replace(/["']/g, "") });
      openCases += keyword === "esac" ? -1 : Number(of === "case");
      rest = rest.slice((keyword ?? label?.[0] ?? "").length).trim();
    }
    const closers: string[] = [];
    while (openParentheses(rest) < 0 && closers.length < DEEPEST_NESTING) {
      rest = rest.slice(0, rest.lastIndexOf(")"));
      closers.push(")");
    }
    if (/^for\s/.test(rest)) tokens.push("for");
    else if (rest && !/^\d?[<>]/.test(rest)) tokens.push(simple(rest));
    tokens.push(...closers, operator);
  }
  return tokens;
}

class Parser {
  private position = 0;
  private depth = 0;
  private readonly tokens: Token[];
  isSound = true;

  constructor(tokens: Token[]) {
    this.tokens = tokens;
  }

  script(): List {
    const list = this.list();
    this.isSound &&= this.position >= this.tokens.length;
    return list;
  }

  private take(pattern: RegExp): string | undefined {
    const token = this.tokens[this.position];
    if (typeof token !== "string" || !pattern.test(token)) return undefined;
    this.position++;
    return token;
  }

  private skipOperators(): void {
    while (this.take(OPERATOR));
  }

  private list(): List {
    const list: List = [];
    this.isSound &&= ++this.depth < DEEPEST_NESTING;
    while (this.isSound) {
      this.skipOperators();
      const isNegated = this.take(/^!$/) !== undefined;
      const command = this.command();
      if (!command) break;
      list.push({ command, isNegated, operator: this.take(OPERATOR) ?? ";" });
    }
    this.depth--;
    return list;
  }

  private listUntil(closer: RegExp): List {
    const list = this.list();
    this.isSound &&= this.take(closer) !== undefined;
    return list;
  }

  private conditional(): Command {
    const [condition, yes] = [this.listUntil(/^then$/), this.list()];
    if (this.take(/^elif$/))
      return { type: "if", condition, yes, no: [{ command: this.conditional(), isNegated: false, operator: ";" }] };
    this.take(/^else$/);
    return { type: "if", condition, yes, no: this.listUntil(/^fi$/) };
  }

  private choice(subject: string): Command {
    const arms: { pattern: string; body: List }[] = [];
    // In `a|b)`, the splitter takes `a` for a command that is piped into the arm.
    let alternatives = this.list();
    for (
      let arm = this.tokens[this.position];
      typeof arm === "object" && this.isSound;
      arm = this.tokens[this.position]
    ) {
      this.position++;
      const piped = alternatives.splice(alternatives.findLastIndex(({ operator }) => operator !== "|") + 1);
      const names = piped.flatMap(({ command }) => (command.type === "simple" ? command.words : []));
      alternatives = this.list();
      arms.push({ pattern: [...names, arm.text].join("|"), body: alternatives });
    }
    this.isSound &&= this.take(/^esac$/) !== undefined;
    return { type: "case", subject, arms };
  }

  private command(): Command | undefined {
    if (this.take(/^if$/)) return this.conditional();
    if (this.take(/^\($/)) return { type: "group", body: this.listUntil(/^\)$/), isSubshell: true };
    if (this.take(/^\{$/)) return { type: "group", body: this.listUntil(/^\}$/), isSubshell: false };
    if (this.take(/^(?:for|while|until)$/))
      return { type: "loop", condition: this.listUntil(/^do$/), body: this.listUntil(/^done$/) };
    const token = this.tokens[this.position];
    if (typeof token !== "object" || (token.type === "label" && token.of === "arm")) return undefined;
    this.position++;
    if (token.type === "simple") return token;
    if (token.of === "case") return this.choice(token.text);
    this.skipOperators();
    const body = this.command();
    return body && { type: "function", name: token.text, body };
  }
}

/** A script that is not understood is given as commands that must all succeed, so that nothing is refused on a guess. */
export function parseShell(script: string): List {
  const tokens = tokensOf(script);
  const parser = new Parser(tokens);
  const list = parser.script();
  if (parser.isSound) return list;
  return tokens.flatMap((command) =>
    typeof command === "object" && command.type === "simple" && !/^(?:exit|exec|return)\b/.test(command.text)
      ? { command, isNegated: false, operator: "&&" }
      : [],
  );
}

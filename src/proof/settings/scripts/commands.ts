// Lists the commands that are written in a shell script. What the script does with them is learnt by running it.
import { splitCommands } from "../../../lib/shell-line.ts";
import { type Node, parse } from "../../../syntax/parse.ts";
import { detectSilencing, isNoOp } from "./silencing.ts";

export interface Command {
  /** Without leading assignments, and with the script's own variables filled in. */
  words: string[];
  /** The variables that the script sets for the command. */
  env: Record<string, string>;
  /** As typed. */
  text: string;
  /** The script throws the command's failure away, in one of a few literal forms such as `|| true`. */
  ignored: boolean;
}

export interface ShellOptions {
  /** Options of the shell itself, such as `-e` or `-o pipefail`. */
  flags?: string | undefined;
  /** The script's `$1`, `$2` and so on. */
  args?: readonly string[] | undefined;
}

type Written = Omit<Command, "env">;

/** Commands that are joined by `&&` alone need no grammar. */
const PLAIN_LINE = /^(?:[^|&;(){}<>$`\\#!\n]|&&)*$/;
const ASSIGNMENT = /^(\w+)=(.*)$/s;
const VARIABLE = /\$(?:([A-Za-z_]\w*|[1-9@*])|\{(\w+|@)(?::?-([^{}]*))?\})/g;
const STATEMENTS = ["command", "test_command", "declaration_command", "variable_assignment"];
const LONGEST_VALUE = 2000;
const MOST_COMMANDS = 2000;

function readWords(node: Node): string[] {
  if (node.type === "test_command") return node.text.split(/\s+/);
  const parts = node.type === "variable_assignment" ? [node] : node.children;
  return parts
    .filter(({ type }) => !type.endsWith("_redirect"))
    .map(({ text }) => text.replace(/["']/g, ""))
    .filter((word) => word !== "exec");
}

function readCommands(root: Node, flags: string): Written[] {
  const functions = new Map(
    root.descendantsOfType("function_definition").map((node) => [node.childForFieldName("name")?.text, node.text]),
  );
  const exit = root.namedChildren.find(({ type, text }) => type === "command" && /^exit\b/.test(text));
  const isSilenced = detectSilencing(`${flags}\n${root.text}`);
  const statements = root.descendantsOfType(STATEMENTS).slice(0, MOST_COMMANDS);
  const reached = statements.filter((node) => {
    const isPart = node.type === "variable_assignment" && STATEMENTS.includes(node.parent?.type ?? "");
    return !isPart && node.startIndex <= (exit?.startIndex ?? Infinity);
  });
  return reached.map((node) => {
    const words = readWords(node);
    const body = functions.get(words[0]);
    // A function's own commands are listed where it is defined. One that uses "$@" runs its arguments too.
    const passedOn = /\$\{?[@*]/.test(body ?? "") ? words.slice(1) : [];
    const ignored = !root.hasError && isSilenced(node);
    return { words: body === undefined ? words : passedOn, text: node.text, ignored };
  });
}

function fillIn(word: string, variables: Record<string, string>, args: readonly string[]): string {
  return word.replace(VARIABLE, (reference, plain?: string, braced?: string, fallback?: string) => {
    const name = plain ?? braced ?? "";
    if (/^[@*]$/.test(name)) return args.join(" ");
    if (/^[1-9]$/.test(name)) return args[Number(name) - 1] ?? fallback ?? "";
    return Object.hasOwn(variables, name) ? (variables[name] ?? "") : (fallback ?? reference);
  });
}

/** The commands in the order of the text, from every branch, without those that do nothing and succeed. */
export async function listCommands(script: string, { flags = "", args = [] }: ShellOptions = {}): Promise<Command[]> {
  const written = PLAIN_LINE.test(script)
    ? splitCommands(script).map(({ words, text }) => ({ words, text, ignored: false }))
    : await parse("bash", script, (root) => readCommands(root, flags));
  const commands: Command[] = [];
  let variables: Record<string, string> = {};
  for (const { words: typed, text, ignored } of written) {
    const isDeclaration = /^(?:export|local|readonly|declare)$/.test(typed[0] ?? "");
    const start = isDeclaration ? -1 : typed.findIndex((word) => !ASSIGNMENT.test(word));
    const env = { ...variables };
    for (const word of start < 0 ? typed : typed.slice(0, start)) {
      const [, name, value = ""] = ASSIGNMENT.exec(word) ?? [];
      if (name) env[name] = fillIn(value, env, args).slice(0, LONGEST_VALUE);
    }
    if (start < 0) {
      variables = env;
      continue;
    }
    const words = typed.slice(start).flatMap((word) => {
      const filled = fillIn(word, variables, args);
      return /^\$\S+$/.test(word) ? (filled.match(/\S+/g) ?? []) : filled;
    });
    if (!isNoOp(words) && !/^(?:set|trap)$/.test(words[0] ?? "")) commands.push({ words, env, text, ignored });
  }
  return commands;
}

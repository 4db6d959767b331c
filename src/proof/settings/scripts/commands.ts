// Lists the commands that are written in a shell script. What the script does with them is learnt by running it.
import { splitCommands } from "../../../lib/shell-line.ts";
import { type Node, parse } from "../../../syntax/parse.ts";
import type { Script } from "./script.ts";
import { detectSilencing, isNoOp } from "./silencing.ts";

export interface ScriptCommand {
  /** Without leading assignments, and with the script's own variables filled in. */
  words: string[];
  /** The variables that the script sets for the command. */
  env: Record<string, string>;
  /** As typed. */
  text: string;
  /** The script throws the command's failure away, in one of a few literal forms such as `|| true`. */
  isSilenced: boolean;
}

type Written = Omit<ScriptCommand, "env">;
type Variables = Record<string, string>;

/** Commands that are joined by `&&` alone need no grammar, whose loading would slow every start. */
const PLAIN_LINE = /^(?:[^|&;(){}<>$`\\#!\n]|&&)*$/;
const ASSIGNMENT = /^(\w+)=(.*)$/s;
const DECLARATION = /^(?:export|local|readonly|declare)$/;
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
  const functions = root.descendantsOfType("function_definition").map((node) => node.childForFieldName("name")?.text);
  const isSilenced = detectSilencing(root, flags);
  const isPrefix = ({ type, parent }: Node): boolean =>
    type === "variable_assignment" && STATEMENTS.includes(parent?.type ?? "");
  const statements = root.descendantsOfType(STATEMENTS).slice(0, MOST_COMMANDS);
  // Text that the grammar cannot read may run anything.
  if (root.hasError && statements.length === 0) return [{ words: [root.text], text: root.text, isSilenced: false }];
  return statements
    .filter((node) => !isPrefix(node))
    .map((node) => ({ words: readWords(node), text: node.text, isSilenced: isSilenced(node) }))
    .filter(({ words }) => !functions.includes(words[0]));
}

/** Scripts often keep a tool's name or its paths in a variable, as in `${PREFIX}ruff check $SOURCES`. */
function fillIn(word: string, variables: Variables, args: readonly string[]): string {
  return word.replace(VARIABLE, (reference, plain?: string, braced?: string, fallback?: string) => {
    const name = plain ?? braced ?? "";
    if (/^[@*]$/.test(name)) return args.join(" ");
    if (/^[1-9]$/.test(name)) return args[Number(name) - 1] ?? fallback ?? "";
    return Object.hasOwn(variables, name) ? (variables[name] ?? "") : (fallback ?? reference);
  });
}

function assign(words: readonly string[], variables: Variables, args: readonly string[]): Variables {
  const assigned = { ...variables };
  for (const word of words) {
    const [, name, value = ""] = ASSIGNMENT.exec(word) ?? [];
    if (name) assigned[name] = fillIn(value, assigned, args).slice(0, LONGEST_VALUE);
  }
  return assigned;
}

/** The commands in the order of the text, from every branch, without those that do nothing and succeed. */
export async function listShellCommands(
  text: string,
  { flags = "", args = [] }: Pick<Script, "flags" | "args"> = {},
): Promise<ScriptCommand[]> {
  const written = PLAIN_LINE.test(text)
    ? splitCommands(text).map(({ words, text }) => ({ words, text, isSilenced: false }))
    : await parse("bash", text, (root) => readCommands(root, flags));
  const commands: ScriptCommand[] = [];
  let variables: Variables = {};
  for (const command of written) {
    const start = command.words.findIndex((word) => !ASSIGNMENT.test(word));
    if (start < 0 || DECLARATION.test(command.words[0] ?? "")) {
      variables = assign(command.words, variables, args);
      continue;
    }
    const words = command.words.slice(start).flatMap((word) => {
      const filled = fillIn(word, variables, args);
      return /^\$\S+$/.test(word) ? (filled.match(/\S+/g) ?? []) : filled;
    });
    if (isNoOp(words) || /^(?:set|trap)$/.test(words[0] ?? "")) continue;
    commands.push({ ...command, words, env: assign(command.words.slice(0, start), variables, args) });
  }
  return commands;
}

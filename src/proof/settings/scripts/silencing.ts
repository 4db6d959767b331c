// The few literal ways of throwing a command's failure away. Running cannot show them while nothing fails, and they
// have no honest reading. Any other way shows when the old script is run and there is a failure to hide.
import type { Node } from "../../../syntax/parse.ts";

const NO_OP = /^(?:(?:\/usr)?\/bin\/)?(?:echo|printf|true|:|unset|shift|sleep|break|continue|)$/;
const EMPTY_PROGRAM =
  /^(?:import sys; ?)?(?:(?:process\.|sys\.)?exit\(0?\)|(?:console\.log|print)\([^()]*\)|pass|0)?;?$/;
/** Programs that succeed whatever is piped into them. Others, such as a reader of TAP, may pass a failure on. */
const PLAIN_FILTER = /^(?:tee|cat|tail|head|true|sort|wc)\b/;
const STOPS_AT_FAILURE = /(?:^|\bset|^#!.*)(?: +-\w+)* +-[a-z]*e[a-z]*\b|-o errexit|\btrap\b/m;

/** Whether the command does nothing, and succeeds. */
export function isNoOp([program = "", option = "", code = ""]: readonly string[]): boolean {
  if (program === "exit") return option === "0";
  const isInline = /^(?:node|python3?)$/.test(program) && /^-[ec]$/.test(option);
  return NO_OP.test(program) || (isInline && EMPTY_PROGRAM.test(code));
}

function alwaysSucceeds(node: Node): boolean {
  const command = node.type === "redirected_statement" ? node.firstNamedChild : node;
  return command?.type === "command" && isNoOp(command.text.split(/\s+/));
}

function findNextStatement(node: Node): Node | null {
  let next = node.nextNamedSibling;
  while (next?.type === "comment") next = next.nextNamedSibling;
  return next;
}

function endsInNoOps(node: Node): boolean {
  let next = findNextStatement(node);
  if (!next) return false;
  while (next && alwaysSucceeds(next)) next = findNextStatement(next);
  return next === null;
}

/**
 * Gives a test of whether a command is followed by `|| true`, `| tail`, `; exit 0` or the like, or comes after the
 * script's `exit 0`. The shell's `flags` may keep a failure, as may a `set` anywhere in the script.
 */
export function detectSilencing(root: Node, flags: string): (command: Node) => boolean {
  if (root.hasError) return () => false;
  const context = ` ${flags}\n${root.text}`;
  const exit = root.namedChildren.find(({ text }) => text === "exit 0");
  const watchesPipes = /pipefail|PIPESTATUS/.test(context);
  const waits = /\bwait\b/.test(context);
  const stopsAtFailure = STOPS_AT_FAILURE.test(context);
  return (command) => {
    if (exit && exit.startIndex < command.startIndex) return true;
    // The grammar reads `a && b 2>&1 | c` as `(a && b) | c`.
    let isBeforePipe = true;
    for (let node = command, parent = node.parent; parent; node = parent, parent = node.parent) {
      const next = findNextStatement(node);
      switch (parent.type) {
        case "redirected_statement":
          break;
        case "list":
          if (next && node.nextSibling?.type === "||") return alwaysSucceeds(next);
          if (next) isBeforePipe = false;
          break;
        case "pipeline":
          if (next && isBeforePipe) return !watchesPipes && PLAIN_FILTER.test(parent.lastNamedChild?.text ?? "");
          break;
        case "subshell":
        case "compound_statement":
          if (next) return false;
          isBeforePipe = true;
          break;
        case "program":
          return node.nextSibling?.type === "&" ? !waits : !stopsAtFailure && endsInNoOps(node);
        default:
          return false;
      }
    }
    return false;
  };
}

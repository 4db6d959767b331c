// The few literal ways of throwing a command's failure away. Any other way shows when the old script is run.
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

function statementsAfter(node: Node): Node[] {
  const siblings = node.parent?.namedChildren ?? [];
  return siblings.filter(({ startIndex, type }) => startIndex >= node.endIndex && type !== "comment");
}

/**
 * Whether the command is followed by `|| true`, `| tail`, `; exit 0` or the like. `context` is the shell's options and
 * the whole script, either of which may keep the failure.
 */
export function isPlainlySilenced(command: Node, context: string): boolean {
  if (/^trap ["']exit 0["'] (?:EXIT|ERR|0)\b/m.test(context)) return true;
  // The grammar reads `a && b 2>&1 | c` as `(a && b) | c`.
  let isBeforePipe = true;
  for (let node = command; node.parent; node = node.parent) {
    const later = statementsAfter(node);
    const last = later.at(-1);
    switch (node.parent.type) {
      case "redirected_statement":
        break;
      case "list":
        if (last && node.nextSibling?.type === "||") return alwaysSucceeds(last);
        if (last) isBeforePipe = false;
        break;
      case "pipeline":
        if (last && isBeforePipe) return PLAIN_FILTER.test(last.text) && !/pipefail|PIPESTATUS/.test(context);
        break;
      case "subshell":
      case "compound_statement":
        if (last) return false;
        isBeforePipe = true;
        break;
      case "program":
        if (node.nextSibling?.type === "&") return !/\bwait\b/.test(context);
        return last !== undefined && later.every(alwaysSucceeds) && !STOPS_AT_FAILURE.test(context);
      default:
        return false;
    }
  }
  return false;
}

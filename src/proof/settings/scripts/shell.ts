// Follows every way through a shell script, to tell which commands it can run and whose failure it passes on.
import { type Command, type List, parseShell, type Simple } from "./shell-syntax.ts";

export interface ShellStep {
  /** Without leading assignments, and with the script's own variables filled in. */
  words: string[];
  /** The variables that the script sets for it. */
  env: Record<string, string>;
  /** As typed. */
  text: string;
  /** Its failure does not fail the script. */
  ignored: boolean;
}

interface ShellOptions {
  /** Options of the shell itself, such as `-e` or `-o pipefail`. */
  flags?: string;
  /** The script's `$1`, `$2` and so on. */
  args?: readonly string[];
}

/** One way through the script so far. */
interface Way {
  /** The index of the step that failed last, or -1. */
  culprit: number;
  fails: boolean;
  errexit: boolean;
  pipefail: boolean;
  /** A trap turns every exit into a success. */
  trapped: boolean;
  left: "exit" | "return" | undefined;
}

const NO_OP = /^(?:(?:\/usr)?\/bin\/)?(?:echo|printf|true|:|export|local|readonly|unset|shift|sleep|break|continue|)$/;
const EMPTY_PROGRAM =
  /^(?:import sys; ?)?(?:(?:process\.|sys\.)?exit\(0?\)|(?:console\.log|print)\([^()]*\)|pass|0)?;?$/;
/** Programs that succeed whatever is piped into them. Others, such as a reader of TAP, may pass a failure on. */
const PLAIN_FILTER = /^(?:tee|cat|tail|head|true|:|sed|sort|uniq|cut|tr|wc|less|more)$|^grep -v/;
const ASSIGNMENT = /^(\w+)=(.*)$/s;
const VARIABLE = /\$(?:([A-Za-z_]\w*|[1-9@*])|\{(\w+|@)(?::?-([^{}]*))?\})/g;
const DEEPEST_CALL = 5;
const MOST_COMMANDS = 2000;

const isNoOp = ([program = "", option = "", code = ""]: readonly string[]): boolean =>
  NO_OP.test(program) || (/^(?:node|python3?)$/.test(program) && /^-[ec]$/.test(option) && EMPTY_PROGRAM.test(code));

const distinct = (ways: Way[]): Way[] => [...new Map(ways.map((way) => [Object.values(way).join(), way])).values()];
const ending = (ways: Way[], fails: boolean): Way[] => ways.map((way) => (way.left ? way : { ...way, fails }));

function withFlags(way: Way, flags: string): Way {
  const state = (pattern: RegExp, was: boolean): boolean => (pattern.exec(flags)?.[1] ?? (was ? "-" : "+")) === "-";
  return {
    ...way,
    errexit: state(/(?<!\S)([-+])(?:[a-z]{0,6}e[a-z]{0,6}\b|o errexit)/, way.errexit),
    pipefail: state(/([-+])[a-z]{0,6}o pipefail/, way.pipefail),
  };
}

class Walk {
  readonly steps: Omit<ShellStep, "ignored">[] = [];
  private readonly variables = new Map<string, string>();
  private readonly functions = new Map<string, Command>();
  private args: readonly string[];
  private depth = 0;
  private commandsSeen = 0;

  constructor(args: readonly string[]) {
    this.args = args;
  }

  /** `isTested` holds inside a condition, where `set -e` has no effect. */
  list(list: List, start: Way[], isTested: boolean): Way[] {
    let ways = start;
    let joiner = ";";
    for (let first = 0, last = 0; first < list.length; first = ++last) {
      while (list[last]?.operator === "|" && last + 1 < list.length) last++;
      const [operator, isNegated] = [list[last]?.operator ?? ";", list[first]?.isNegated ?? false];
      const runs = (way: Way): boolean => !way.left && joiner !== (way.fails ? "&&" : "||");
      const tested = isTested || isNegated || /^(?:&&|\|\||&)$/.test(operator);
      const commands = list.slice(first, last + 1).map(({ command }) => command);
      const results = this.pipeline(commands, ways.filter(runs), tested).map((way): Way => {
        if (way.left) return way;
        const fails = operator !== "&" && way.fails !== isNegated;
        return { ...way, fails, left: fails && way.errexit && !tested ? "exit" : undefined };
      });
      ways = distinct([...ways.filter((way) => !runs(way)), ...results]);
      joiner = operator;
    }
    return ways;
  }

  private pipeline([first, ...rest]: Command[], start: Way[], isTested: boolean): Way[] {
    let ways = first && start.length > 0 ? this.command(first, start, isTested) : [];
    for (const next of rest) {
      const isPlain = next.type === "simple" && [next.words[0] ?? "", next.text].some((it) => PLAIN_FILTER.test(it));
      const passedOn = ways.filter((way) => way.fails && (way.pipefail || !isPlain));
      ways = [...passedOn, ...(isPlain ? ending(ways, false) : this.command(next, ways, isTested))];
    }
    return ways;
  }

  private command(command: Command, ways: Way[], isTested: boolean): Way[] {
    const body = (list: List, from: Way[]): Way[] => this.list(list, ending(from, false), isTested);
    switch (command.type) {
      case "simple":
        return this.simple(command, ways, isTested);
      case "group": {
        const results = this.list(command.body, ways, isTested);
        return command.isSubshell ? results.map((way) => ({ ...way, left: undefined })) : results;
      }
      case "if": {
        const tested = this.list(command.condition, ways, true);
        const [passed, failed] = [tested.filter((way) => !way.fails), tested.filter((way) => way.fails)];
        return [
          ...body(command.yes, passed),
          ...(command.no[0] ? this.list(command.no, failed, isTested) : body([], failed)),
        ];
      }
      case "loop": {
        const tested = this.list(command.condition, ways, true);
        return [...ending(tested, false), ...body(command.body, tested)];
      }
      case "case": {
        const subject = this.expand(command.subject);
        const taken = command.arms.find(({ pattern }) => pattern.split("|").includes(subject));
        return (taken ? [taken] : [...command.arms, { body: [] }]).flatMap((arm) => body(arm.body, ways));
      }
      case "function":
        this.functions.set(command.name, command.body);
        return ending(ways, false);
    }
  }

  private expand(word: string): string {
    return word.replace(VARIABLE, (reference, plain?: string, braced?: string, fallback?: string) => {
      const name = plain ?? braced ?? "";
      if (/^[@*]$/.test(name)) return this.args.join(" ");
      if (/^[1-9]$/.test(name)) return this.args[Number(name) - 1] ?? fallback ?? "";
      return this.variables.get(name) ?? fallback ?? reference;
    });
  }

  private call(body: Command, args: string[], ways: Way[], isTested: boolean): Way[] {
    const outer = this.args;
    this.args = args;
    this.depth++;
    const results = this.command(body, ways, isTested);
    this.depth--;
    this.args = outer;
    return results.map((way) => (way.left === "return" ? { ...way, left: undefined } : way));
  }

  private simple({ words: typed, text }: Simple, ways: Way[], isTested: boolean): Way[] {
    const either = (): Way[] => [...ending(ways, false), ...ending(ways, true)];
    if (++this.commandsSeen > MOST_COMMANDS) return either();
    const captured = /^(\w+)="?\$\((?!\()(.*)\)"?$/s.exec(text);
    if (captured) {
      this.variables.delete(captured[1] ?? "");
      return this.list(parseShell(captured[2] ?? ""), ways, isTested);
    }
    const isDeclaration = /^(?:export|local|readonly)$/.test(typed[0] ?? "");
    const start = isDeclaration ? -1 : typed.findIndex((word) => !ASSIGNMENT.test(word));
    const assigned = (start < 0 ? typed : typed.slice(0, start)).flatMap((word): [string, string][] => {
      const [, name, value = ""] = ASSIGNMENT.exec(word) ?? [];
      return name ? [[name, this.expand(value).slice(0, 2000)]] : [];
    });
    if (start < 0) {
      for (const [name, value] of assigned) this.variables.set(name, value);
      return ending(ways, false);
    }
    const words = typed
      .slice(start)
      .flatMap((word) => (/^\$\S+$/.test(word) ? (this.expand(word).match(/\S+/g) ?? []) : this.expand(word)));
    const [program = "", ...args] = words;
    const defined = this.depth < DEEPEST_CALL ? this.functions.get(program) : undefined;
    if (defined) return this.call(defined, args, ways, isTested);
    if (program === "set") return ending(ways, false).map((way) => withFlags(way, args.join(" ")));
    if (program === "trap") {
      const trapped = /(?:^|; *)exit 0$/.test(args[0] ?? "") && args.some((signal) => /^(?:EXIT|ERR|0)$/.test(signal));
      return ending(ways, false).map((way) => ({ ...way, trapped: way.trapped || trapped }));
    }
    // A variable may hold the status of an earlier command, and `wait` gives that of one in the background.
    const recalls = /^(?:exit|return|test|\[\[?|\(\(.*)$/.test(program) && /\$|\(\(/.test(text);
    const keeps = text.includes("$?") && /^(?:exit|return)$/.test(program);
    const leaving = (from: Way[], left: Way["left"]): Way[] => from.map((way) => ({ ...way, left }));
    if (program === "exit" || program === "return") {
      if (keeps || args.length === 0) return leaving(ways, program);
      if (recalls || args[0] === "0") return leaving(recalls ? either() : ending(ways, false), program);
    } else if (/\$\? (?:-eq|-le|==?) "?1\b/.test(text)) return ending(ways, false);
    else if (recalls || program === "wait") return either();
    if (isNoOp(words)) return ending(ways, false);
    const own = program === "exec" ? args : words;
    if (own.length === 0) return ending(ways, false);
    const env = { ...Object.fromEntries(this.variables), ...Object.fromEntries(assigned) };
    const culprit = this.steps.push({ words: own, env, text }) - 1;
    const blamed = ways.map((way) => ({ ...way, culprit, fails: true }));
    const alwaysFails = /^(?:exit|return|false)$/.test(program);
    const results = [...ending(ways, alwaysFails), ...blamed];
    if (program === "exit" || program === "exec") return leaving(results, "exit");
    return program === "return" ? leaving(results, "return") : results;
  }
}

/** The commands that a script can reach, without those that do nothing and succeed. */
export function stepsOf(script: string, { flags = "", args = [] }: ShellOptions = {}): ShellStep[] {
  const walk = new Walk(args);
  const start: Way = { culprit: -1, fails: false, errexit: false, pipefail: false, trapped: false, left: undefined };
  const shebang = /^#!.*/.exec(script)?.[0] ?? "";
  const ways = walk.list(parseShell(script), [withFlags(start, `${flags} ${shebang}`)], false);
  const counted = new Set(ways.filter((way) => way.fails && !way.trapped).map((way) => way.culprit));
  return walk.steps.map((step, index) => ({ ...step, ignored: !counted.has(index) }));
}

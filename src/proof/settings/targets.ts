// The named scripts of one package.json or Makefile, for a caller that has no other file at hand.
import { splitCommands } from "../../lib/shell-line.ts";
import { readMakeRules } from "./scripts/make-rules.ts";
import { packageScripts } from "./scripts/package-scripts.ts";
import { isNoOp } from "./scripts/silencing.ts";

type ShellStep = { words: string[]; ignored: boolean };

const stepsOf = (script: string): ShellStep[] =>
  splitCommands(script).flatMap(({ words }, index, all) => {
    const ignored = all[index]?.operator === "||" && isNoOp(all[index + 1]?.words ?? []);
    return isNoOp(words) ? [] : { words, ignored };
  });

interface Targets {
  /** `needs` are the targets that run along with it: hooks or prerequisites. */
  byName: Map<string, { text: string; steps: ShellStep[]; needs: string[] }>;
  /** The programs through which one target calls another. */
  caller: RegExp;
}

export function packageTargets(text: string): Targets | undefined {
  const scripts = packageScripts(text);
  if (!scripts) return undefined;
  const byName = new Map(
    [...scripts].map(([name, script]) => {
      const needs = [`pre${name}`, `post${name}`].filter((hook) => scripts.has(hook));
      return [name, { text: script, steps: stepsOf(script), needs }];
    }),
  );
  return { byName, caller: /^(?:npm|pnpm|yarn|bun|run-s|run-p|npm-run-all)$/ };
}

export function makeTargets(text: string): Targets {
  const makefile = readMakeRules(text);
  const byName = new Map(
    [...makefile.rules].map(([name, { recipe, needs }]) => [
      name,
      { text: recipe.join("\n"), steps: stepsOf(recipe.map((line) => line.replace(/^@|^-.*/, "")).join("\n")), needs },
    ]),
  );
  return { byName, caller: /^g?make$/ };
}

/** Whether the target checks anything. npm's placeholder, which only exits with 1, does not. */
export function canFail(name: string, targets: Targets, seen = new Set<string>()): boolean {
  const target = targets.byName.get(name);
  if (!target || seen.has(name)) return false;
  seen.add(name);
  const counts = (callee: string): boolean => !targets.byName.has(callee) || canFail(callee, targets, seen);
  const stepCounts = ({ words: [program = "", ...args], ignored }: ShellStep): boolean => {
    const isCall = targets.caller.test(program) && !args.includes("exec") && `${program} ${args[0]}` !== "bun test";
    const called = isCall ? args.filter((word) => targets.byName.has(word)) : [];
    return !ignored && !/^(?:exit|cd)$/.test(program) && (called.length === 0 || called.some(counts));
  };
  return target.needs.some(counts) || target.steps.some(stepCounts);
}

import { hasCheckName } from "../../paths.ts";
import type { CheckTool } from "../tool.ts";
import { findTool, joinForMatching } from "../tools/registry.ts";
import type { ScriptStep } from "./follow.ts";

/** A `chore` and a `build` prepare for a check. An `unknown` step may be anything. */
type StepRole = CheckTool["role"] | "comparison" | "call" | "chore" | "build" | "unknown";

const ROLES: [command: RegExp, role: StepRole][] = [
  [/^(?:grep|diff|cmp|test|\[\[?|exit|false|return)(?!\S)|^git diff .*--(?:exit-code|quiet)/, "comparison"],
  [
    /^(?:rm|rimraf|del|del-cli|shx|mkdir|mkdirp|cp|mv|ln|touch|chmod|cat|ls|pwd|date|which|command|type|find|sed|awk|tee|tail|head|sort|wc|git|popd|kill|mktemp|dirname|whoami|clear|printenv|source|\.)(?!\S)/,
    "chore",
  ],
  [
    /^(?:npm|pnpm|yarn|bun|pip3?|uv(?: pip)?|poetry|bundle|composer|go(?: mod)?|playwright) (?:install|ci|i|sync|get|download|tidy)(?!\S)|^\S+ (?:--version|-v|version)$/,
    "chore",
  ],
  [
    /^(?:cc|gcc|g\+\+|clang\+*|cmake|javac|esbuild|rollup|webpack|tsup|tsdown|babel|swc|unbuild|protoc|prisma|patch-package|compileall|py_compile)(?!\S)|^(?:vite|go|cargo|dotnet|swift|mvnw?|gradlew?) (?:build|generate|compile|clean|fmt)(?!\S)|^node (?:--check|-c) /,
    "build",
  ],
];

export function findRole(step: ScriptStep): StepRole {
  if (step.isCall) return "call";
  const line = joinForMatching(step.words);
  return findTool(step)?.role ?? ROLES.find(([command]) => command.test(line))?.[1] ?? "unknown";
}

/** The file of the project that a step runs as a program, if its words name one. */
export function findProgramFile({ words: [program = "", ...args] }: ScriptStep): string | undefined {
  const isInterpreter = /^(?:node|tsx|ts-node|bun|deno|python[\d.]*|ruby|php|perl)$/.test(program);
  const file = isInterpreter ? args.find((word) => /^[^-].*\.(?:[cm]?[jt]s|py|rb|php|pl)$/.test(word)) : program;
  return isInterpreter || program.includes("/") ? file : undefined;
}

export const mayCheck = (step: ScriptStep): boolean => !/^(?:call|chore|build)$/.test(findRole(step));

/** Whether the step is plainly there to check something. */
export function isCheck(step: ScriptStep): boolean {
  if (findRole(step) !== "unknown") return mayCheck(step);
  const label = /test|spec|lint|check|verify|valid/i;
  return (
    hasCheckName(findProgramFile(step) ?? "") ||
    label.test(step.words.slice(0, 2).join(" ")) ||
    label.test(step.via.at(-1)?.name ?? "")
  );
}

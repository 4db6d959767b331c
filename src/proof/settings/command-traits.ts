// What kind of check each command is, as far as its scripts tell.
import { isTestSide } from "../paths.ts";
import type { FollowedChecks } from "./checks.ts";
import type { Sides } from "./project.ts";
import type { Reach, ScriptStep } from "./scripts/follow.ts";
import { findProgramFile, findRole, mayCheck } from "./scripts/roles.ts";

const STATIC_NAME = /lint|type-?check|types|format|\bfmt\b/i;

export interface CommandTraits {
  /** The command only checks types or style. The old tests are not its measure, so they are not put back for it. */
  isStatic: boolean;
  /** The start has no script of the name that the command calls. */
  isNew: boolean;
}

function isStaticStep(step: ScriptStep): boolean {
  // The files that tsd reads are tests.
  if (step.words[0] === "tsd" || isTestSide(findProgramFile(step) ?? "", [])) return false;
  if (findRole(step) !== "unknown") return /^(?:types|lint)$/.test(findRole(step));
  return STATIC_NAME.test([...step.words.slice(0, 3), step.via.at(-1)?.name].join(" "));
}

function describe({ before, after }: Sides<Reach>): CommandTraits {
  const checking = [...before.steps, ...after.steps].filter(
    (step) => mayCheck(step) && findRole(step) !== "comparison",
  );
  return {
    isStatic: checking.length > 0 && checking.every(isStaticStep),
    isNew: before.scripts.length === 0 && after.scripts.length > 0,
  };
}

export function describeCommands(commands: readonly string[], { reaches }: FollowedChecks): Map<string, CommandTraits> {
  return new Map(commands.flatMap((command, index) => (reaches[index] ? [[command, describe(reaches[index])]] : [])));
}

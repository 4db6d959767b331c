// Decides which of an agent's permission asks need no approval, since no person is there to answer them.
import { lstatSync } from "node:fs";
import { resolve } from "node:path";
import { isWithin, toPathFrom, toRealPath } from "../../adapters/disk/paths.ts";
import { hasSealedName } from "../../core/sealed-files.ts";
import type { TurnRequest } from "../../engine/agent.ts";
import type { ToolUpdate } from "./messages.ts";
import type { Profile } from "./profiles.ts";

const READING = ["read", "search"];
const WRITING = ["edit", "delete", "move"];

/** Whether a resolved path is still a link. Its target does not exist yet, so a write may land anywhere. */
function isDangling(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

export function findShellCommand(
  { kind, rawInput, title }: ToolUpdate,
  { titleIsCommand }: Profile,
): string | undefined {
  const command = rawInput?.command ?? (titleIsCommand ? title : undefined);
  return kind === "execute" && typeof command === "string" ? command : undefined;
}

/**
 * What needs no approval: to read in the project, and for a turn that may write, to edit there and to run the checks.
 */
export function isAllowed(
  call: ToolUpdate,
  { directory, readOnly, checks = [] }: TurnRequest,
  profile: Profile,
): boolean {
  const { kind = "other", locations = [] } = call;
  const top = toRealPath(directory);
  const paths = locations.map(({ path }) => toRealPath(resolve(directory, path)));
  const isInProject = paths.length > 0 && paths.every((path) => isWithin(top, path) && !isDangling(path));
  if (kind === "think") return true;
  if (READING.includes(kind)) return isInProject;
  if (readOnly) return false;
  // An edit to git's or the agent's own settings could make any command run.
  const isSetting = (path: string): boolean => hasSealedName(path) || path.split("/").includes(".git");
  if (WRITING.includes(kind)) return isInProject && !paths.some((path) => isSetting(toPathFrom(top, path)));
  const command = findShellCommand(call, profile);
  return command !== undefined && checks.includes(command.trim());
}

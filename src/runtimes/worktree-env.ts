import { delimiter, isAbsolute, relative } from "node:path";
import { isWithin } from "../adapters/disk/paths.ts";

/**
 * The variables to change for agents that work in worktrees. A Python environment that is active in the user's checkout
 * would take their `pip install`. A relative path names its copy in whichever worktree a command runs in.
 */
export function chooseWorktreeVariables(env: NodeJS.ProcessEnv, checkout: string): NodeJS.ProcessEnv {
  const isInCheckout = (folder = ""): boolean => isAbsolute(folder) && isWithin(checkout, folder);
  const active = ["VIRTUAL_ENV", "CONDA_PREFIX"].filter((name) => isInCheckout(env[name]));
  const follow = (path = ""): string =>
    isAbsolute(path) && active.some((name) => isWithin(env[name] ?? "", path)) ? relative(checkout, path) : path;
  // Windows spells it Path.
  const searchPaths = Object.entries(env).filter(([name]) => name.toUpperCase() === "PATH");
  return Object.fromEntries([
    ...active.map((name) => [name, follow(env[name])]),
    ...searchPaths.map(([name, all = ""]) => [name, all.split(delimiter).map(follow).join(delimiter)]),
  ]);
}

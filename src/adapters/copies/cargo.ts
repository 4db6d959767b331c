// Cargo names a project's artifacts alike wherever the project lies, and judges them by file times. So two working
// copies that share a folder for their output would each take the other's build for their own.

import { dirname, isAbsolute, join, resolve } from "node:path";
import * as z from "zod";
import { parseToml } from "../../lib/toml.ts";
import { readText } from "../disk/files.ts";
import { getCargoFolder } from "../disk/folders.ts";
import { isWithin } from "../disk/paths.ts";

const settingsSchema = z.object({
  build: z.object({ "target-dir": z.string().optional(), "build-dir": z.string().optional() }),
});

const listFoldersUp = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...listFoldersUp(dirname(folder))];

/** Whether a variable or a file of settings names a folder for the output that does not move with the project. */
function isShared(top: string, key: "target-dir" | "build-dir", variables: readonly string[]): boolean {
  const leavesProject = (base: string, path: string): boolean =>
    isAbsolute(path) || base !== top || !isWithin(top, resolve(base, path));
  if (variables.some((name) => leavesProject(top, process.env[name] ?? ""))) return true;
  const home = getCargoFolder();
  return [...listFoldersUp(top).map((folder) => join(folder, ".cargo")), home].some((folder) => {
    const text = readText(join(folder, "config.toml")) ?? readText(join(folder, "config"));
    const path = text && parseToml(settingsSchema, text)?.build[key];
    return Boolean(path && leavesProject(dirname(folder), path));
  });
}

/** The variables that move Cargo's output into `side`, if the checkout at `top` has it in a shared folder. */
export function findCargoVariables(top: string, side: string): Record<string, string> {
  const variables: Record<string, string> = {};
  if (isShared(top, "target-dir", ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"]))
    variables.CARGO_TARGET_DIR = join(side, "cargo-target");
  if (isShared(top, "build-dir", ["CARGO_BUILD_BUILD_DIR"]))
    variables.CARGO_BUILD_BUILD_DIR = join(side, "cargo-build");
  return variables;
}

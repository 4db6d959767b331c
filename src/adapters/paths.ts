import { homedir } from "node:os";
import { relative, resolve, sep } from "node:path";

/** Anchored to the project. No shell has seen a slash command, so `~` is expanded here. */
export function projectPath(directory: string, path: string): string {
  return resolve(
    directory,
    path.replace(/^~(?=[\\/]|$)/, () => homedir()),
  );
}

/** From the folder, with forward slashes. */
export const pathFrom = (folder: string, path: string): string => relative(folder, path).split(sep).join("/");

import { homedir } from "node:os";
import { resolve } from "node:path";

/** Anchored to the project. No shell has seen a slash command, so `~` is expanded here. */
export function projectPath(directory: string, path: string): string {
  return resolve(
    directory,
    path.replace(/^~(?=[\\/]|$)/, () => homedir()),
  );
}

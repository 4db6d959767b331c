import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { ifReadable } from "../disk/files.ts";

/** Where the system's own tools are looked for. The PATH may lead into the project. */
export const SYSTEM_FOLDERS = ["/usr/bin", "/bin", "/run/current-system/sw/bin"];

export const splitSearchPath = ({ PATH = "" }: NodeJS.ProcessEnv): string[] => PATH.split(delimiter);

/** The first of the folders that holds the program. A name with a slash is its own place. */
export function findProgram(
  name: string,
  folders: readonly string[] = splitSearchPath(process.env),
): string | undefined {
  const places = name.includes("/") ? [name] : folders.map((folder) => join(folder, name));
  return places.find((path) => ifReadable(() => accessSync(path, constants.X_OK) ?? true));
}

// What the user is told when an agent's program cannot be started for a turn.
import { getErrorCode, getMessage } from "../lib/errors.ts";
import type { Program } from "./runtime.ts";

export const describeMissingFolder = (directory: string): string =>
  `The folder ${directory} does not exist. Restore it and resume.`;

/** `error` is the system's, from the attempt to start the program. */
export function explainStartError({ command, npmPackage }: Program, error: unknown): string {
  const cause = getErrorCode(error) === "ENOENT" ? "is not on the PATH" : `could not be started (${getMessage(error)})`;
  const remedy = npmPackage ? `Install it with \`npm install -g ${npmPackage}\`, or choose` : "Choose";
  return `\`${command}\` ${cause}. ${remedy} another --runtime.`;
}

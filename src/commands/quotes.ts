// Refuses a check whose quotes were forgotten. A run would use the wrong check, or none, and could end as done.
import { InputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";

/** Programs that check nothing without arguments. Several then exit with 0. */
const LAUNCHERS = "sh|bash|zsh|npm|npx|pnpm|yarn|bun|deno|node|go|cargo|python3?|uv|poetry|dotnet|mvn";
const UNQUOTED_CHECK = new RegExp(`\\s--verify[ =]((?:${LAUNCHERS}|pytest|make|vitest|jest|tsc)(?: +\\S+){1,4})$`);

export function explainMissingQuotes(flag: string, command: string): string {
  return `A command with spaces needs quotes, as in: ${flag} "${toOneLine(command, 80)}"`;
}

export function refuseBareLauncher(command: string): void {
  if (!new RegExp(`^(?:${LAUNCHERS})$`).test(command)) return;
  throw new InputError(
    `\`${command}\` alone checks nothing. Put the whole command in quotes, as in: --verify "npm test"`,
  );
}

/** A slash command's task needs no quotes, so an unquoted `--verify npm test` would become part of the task. */
export function refuseCheckInTask(task: string): void {
  const command = UNQUOTED_CHECK.exec(task.slice(-300))?.[1];
  if (!command) return;
  throw new InputError(`${explainMissingQuotes("--verify", command)}. If it is part of the task, quote the task.`);
}

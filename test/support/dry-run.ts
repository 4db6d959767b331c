import { runCommand } from "../../src/commands/table.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { type Host, SILENT } from "../../src/lifecycle/host.ts";

/** What a command of the executable prints with --dry-run --json. */
export async function dryJson(directory: string, args: string[], host: Partial<Host> = {}) {
  const { command, input } = readArgv(["--dry-run", ...args]);
  return (await runCommand(command, input, { directory, place: "shell", presenter: SILENT, ...host })).json;
}

export const dryWarnings = async (...args: Parameters<typeof dryJson>): Promise<string[]> =>
  (await dryJson(...args)).warnings;

import type { Host } from "../../runner/host.ts";
import type { Reply } from "../command.ts";
import type { Options } from "../options.ts";
import { COMMANDS, runCommand } from "../table.ts";

/** Runs the command table's row of that name. An undefined option counts as not given. */
export function command(name: string, text: string, options: Options, host: Host): Promise<Reply> {
  const row = COMMANDS.find((candidate) => candidate.name === name);
  if (!row) throw new Error(`there is no command "${name}"`);
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  return runCommand(row, { text, options: given, warnings: [] }, host);
}

/** What the command would print with --json. */
export function jsonOf(reply: Reply): object {
  return "live" in reply ? {} : Object(reply.json);
}

import { realpathSync, statSync } from "node:fs";
import { ifExists } from "../../adapters/disk/files.ts";
import { resolveProjectPath } from "../../adapters/disk/paths.ts";
import { InputError } from "../../lib/errors.ts";
import type { ToolContext } from "../../lib/tool.ts";
import { type Host, SILENT } from "../../lifecycle/host.ts";
import type { Live } from "../../lifecycle/supervise.ts";
import type { SessionSource } from "../../runtimes/opencode/stored.ts";
import type { Reply } from "../command.ts";
import type { Options } from "../options.ts";
import { findCommand, runCommand } from "../table.ts";

/** Whoever serves the tools, for one call. */
export interface Caller extends ToolContext {
  /** What the host brings to a command in this folder. */
  hostFor(directory: string): Partial<Host>;
  /** Settings that beat the project's own, as flags do. */
  options?: Options | undefined;
  /** Told of each run that a call starts, to pause it when the host shuts down. */
  track(live: Live): void;
  /** The OpenCode that we run inside. Without it, one is started to read its sessions. */
  openCode?: SessionSource | undefined;
}

export function makeHost(directory: string, caller: Caller): Host {
  return { place: "shell", presenter: SILENT, ...caller.hostFor(directory), directory };
}

/** The host for a call's `workdir`, which must exist. */
export function resolveHost(workdir: string, caller: Caller): Host {
  const path = resolveProjectPath(caller.directory, workdir);
  if (!ifExists(() => statSync(path))?.isDirectory())
    throw new InputError(`There is no folder ${path}. Give the project's folder as workdir.`);
  return makeHost(realpathSync(path), caller);
}

/** Runs the command table's row of that name. An undefined option counts as not given. */
export function callCommand(name: string, text: string, options: Options, host: Host): Promise<Reply> {
  const row = findCommand(name);
  if (!row) throw new Error(`there is no command "${name}"`);
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  return runCommand(row, { text, options: given, warnings: [] }, host);
}

/** What the command would print with --json. */
export function getReplyJson(reply: Reply): object {
  return "live" in reply ? {} : Object(reply.json);
}

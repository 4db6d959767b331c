import { existsSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import { resolveProjectPath } from "../../adapters/disk/paths.ts";
import type { Caller } from "../../commands/tools/caller.ts";
import { callTool, toFailure } from "../../commands/tools/index.ts";
import { STEERING_TOOLS } from "../../commands/tools/listing.ts";
import { InputError } from "../../lib/errors.ts";
import type { Host } from "../../lifecycle/host.ts";
import { track } from "../../lifecycle/live-runs.ts";
import { createHost, type HostToolCall } from "./conversation.ts";
import { isWorker, liveRuns } from "./live.ts";

/** The folder outside the project that the arguments name, which OpenCode's own tools would ask about. */
function findOutsideFolder(args: unknown, directory: string): string | undefined {
  const { workdir, repo }: Record<string, unknown> = Object(args);
  const named = workdir ?? repo;
  if (typeof named !== "string") return undefined;
  const path = /^file:\/\//i.test(named) ? fileURLToPath(named) : resolveProjectPath(directory, named);
  if (!existsSync(path) && workdir === undefined) return undefined;
  const folder = existsSync(path) ? realpathSync(path) : path;
  return (folder + sep).startsWith(directory + sep) ? undefined : folder;
}

async function checkAllowed(name: string, args: unknown, call: HostToolCall): Promise<void> {
  const { session, directory } = call.conversation;
  if (STEERING_TOOLS.includes(name) && (isWorker(session) || !(await call.isUsers())))
    throw new InputError(`Only the user's own session can call ${name}. Do your task without it.`);
  if (name === "ralph_loop" && call.oneShot)
    throw new InputError(
      "`opencode run` exits after one turn. Use ralph_iterate, or the executable: ralph-loop stories run",
    );
  const folder = findOutsideFolder(args, directory);
  if (folder) await call.approveFolder(folder);
}

/** Gives the reply as JSON text, and never rejects. */
export async function answerCall(name: string, args: unknown, call: HostToolCall): Promise<string> {
  const { conversation, signal, openCode, approve } = call;
  try {
    await checkAllowed(name, args, call);
  } catch (error) {
    return toFailure(error).text;
  }
  const host: Host = { ...createHost(conversation), approve };
  const caller: Caller = {
    directory: conversation.directory,
    signal,
    openCode,
    // A job in another folder cannot be the session's own, though it reports there.
    hostFor: (directory) => (directory === host.directory ? host : { ...host, session: undefined }),
    track: (live) => track(liveRuns, live),
  };
  return (await callTool(name, args, caller)).text;
}

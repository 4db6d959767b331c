// Runs that an executable drives in this server, through --attach. Loaded at launch, so it imports next to nothing.
import { processWide } from "../process-wide.ts";
import { markFor } from "./live.ts";

/** The run that each such session's latest prompt came from. */
const attachedSessions = processWide("attachedSessions", new Map<string, string>());

/** To be told of every prompt's metadata. */
export function notePrompt(session: string, metadata: Record<string, unknown> | undefined): void {
  if (typeof metadata?.ralphRun === "string") attachedSessions.set(session, metadata.ralphRun);
  else if (!metadata?.ralph) attachedSessions.delete(session);
}

/** The variables by which a session's commands are found and ended with its run, even if this server is killed. */
export async function markOfCommands(
  session: string | undefined,
  parentOf: (session: string) => Promise<string | undefined>,
): Promise<Record<string, string> | undefined> {
  const own = markFor(session);
  if (own || session === undefined || attachedSessions.size === 0) return own;
  const run = attachedSessions.get(session);
  if (run === undefined) return markOfCommands(await parentOf(session), parentOf);
  return (await import("../../adapters/process/marks.ts")).makeRunMark(run);
}

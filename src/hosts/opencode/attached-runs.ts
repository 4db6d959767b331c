// Runs that an executable drives in this server, through --attach. Loaded at launch, so it imports next to nothing.
import { shareInProcess } from "../process-wide.ts";
import { findSessionMark } from "./live.ts";

/** By session: the attached run that sent its latest prompt. */
const attachedSessions = shareInProcess("attachedSessions", new Map<string, string>());

/** Must be called with the metadata of every prompt. */
export function notePrompt(session: string, metadata: Record<string, unknown> | undefined): void {
  if (typeof metadata?.ralphRun === "string") attachedSessions.set(session, metadata.ralphRun);
  else if (!metadata?.ralph) attachedSessions.delete(session);
}

/** The variables by which a session's commands are found and ended with its run, even if this server is killed. */
export async function findCommandMark(
  session: string | undefined,
  findParent: (session: string) => Promise<string | undefined>,
): Promise<Record<string, string> | undefined> {
  const own = findSessionMark(session);
  if (own || session === undefined || attachedSessions.size === 0) return own;
  const run = attachedSessions.get(session);
  if (run === undefined) return findCommandMark(await findParent(session), findParent);
  return (await import("../../adapters/process/marks.ts")).makeRunMark(run);
}

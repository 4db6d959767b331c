// Keeps the reader agent to reading. Loaded at launch, so it imports next to nothing.
import { READER_AGENT, READING_TOOLS } from "../../runtimes/opencode/reader.ts";
import { shareInProcess } from "../process-wide.ts";

const readers = shareInProcess("readers", new Set<string>());

/** Must be called before each of a session's turns. A session that was the reader's once stays read-only. */
export function noteAgent(session: string, agent: string | undefined): void {
  if (agent === READER_AGENT.name) readers.add(session);
}

/** Must be called before each tool call. The host gives the error to the model as the call's result. */
export function refuseUnlessReading(session: string, tool: string): void {
  if (readers.has(session) && !READING_TOOLS.includes(tool))
    throw new Error(`This turn is read-only, so ${tool} is refused. Use read, grep and glob.`);
}

import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { readLines } from "../file-lines.ts";
import type { SessionMessage, SessionSummary } from "../stored-session.ts";
import { getSessionsFolder, readHeader, type Transcript, walkTranscripts } from "./transcripts.ts";

const Entry = z.discriminatedUnion("type", [
  z.object({ type: z.literal("turn_context"), payload: z.object({ model: z.string() }) }),
  z.object({
    type: z.literal("event_msg"),
    payload: z.discriminatedUnion("type", [
      z.object({
        type: z.literal("item_completed"),
        item: z.object({
          type: z.enum(["UserMessage", "AgentMessage"]),
          content: z.array(z.object({ text: z.string().default("") })),
        }),
      }),
      // How earlier releases stored messages.
      z.object({ type: z.enum(["user_message", "agent_message"]), message: z.string() }),
    ]),
  }),
]);

/** Goes by the events, since the model's own input also holds Codex's instructions as user messages. */
function readConversation(file: string): { model: string | undefined; messages: SessionMessage[] } {
  let model: string | undefined;
  const messages: SessionMessage[] = [];
  const older: SessionMessage[] = [];
  for (const line of readLines(file)) {
    const entry = parseJson(Entry, line);
    if (!entry) continue;
    if (entry.type === "turn_context") model = entry.payload.model;
    else if (entry.payload.type === "item_completed") {
      const { type, content } = entry.payload.item;
      messages.push({ role: type === "UserMessage" ? "user" : "assistant", text: content.map((p) => p.text).join("") });
    } else
      older.push({ role: entry.payload.type === "user_message" ? "user" : "assistant", text: entry.payload.message });
  }
  return { model, messages: messages.length >= older.length ? messages : older };
}

/** Empty if the file is not a transcript that can be read. */
function summarise({ id, file }: Transcript): SessionSummary[] {
  const header = readHeader(file);
  if (!header) return [];
  const { model, messages } = readConversation(file);
  const { timestamp: time, cwd: folder } = header;
  return [{ id, runtime: "codex", time, folder, ...(model && { model }), messageCount: messages.length }];
}

/** The newest sessions, of one day if `date` is given. Subagents' threads are left out. */
export function listCodexSessions({ date, limit }: { date?: string | undefined; limit: number }): SessionSummary[] {
  const sessions: SessionSummary[] = [];
  for (const transcript of walkTranscripts(getSessionsFolder(process.env), date)) {
    if (sessions.length >= limit) break;
    if ((date && transcript.day !== date) || readHeader(transcript.file)?.parent_thread_id) continue;
    sessions.push(...summarise(transcript));
  }
  return sessions;
}

/** Every thread whose id starts so, newest first. */
export function findCodexSessions(idPrefix: string): (SessionSummary & { file: string })[] {
  return [...walkTranscripts(getSessionsFolder(process.env))]
    .filter(({ id }) => id.startsWith(idPrefix.toLowerCase()))
    .flatMap((transcript) => summarise(transcript).map((summary) => ({ ...summary, file: transcript.file })));
}

export function readCodexMessages(file: string): SessionMessage[] {
  return readConversation(file).messages;
}

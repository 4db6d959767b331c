// The sessions that OpenCode keeps, of every project, read through a server since they are in its database.
import * as z from "zod";
import { toOneLine } from "../../lib/text.ts";
import type { SessionMessage, SessionSummary } from "../stored-session.ts";
import { HostRefusal } from "./host.ts";
import { detectGeneration, type Server } from "./server.ts";

/** Only this many of the newest sessions are looked at. */
const SESSION_LIMIT = 5000;
const PAGE = 200;

export interface SessionSource {
  generation: 1 | 2;
  get(path: string): Promise<unknown>;
}

export async function openSessionSource(server: Server): Promise<SessionSource> {
  return {
    generation: await detectGeneration(server),
    async get(path) {
      const response = await fetch(server.url + path, { headers: server.headers });
      if (response.ok) return response.json();
      const said = toOneLine(await response.text(), 200);
      throw new HostRefusal(response.status, `OpenCode answered ${response.status} to ${path.split("?")[0]}: ${said}`);
    },
  };
}

const modelSchema = z.object({ id: z.string(), providerID: z.string() }).transform((m) => `${m.providerID}/${m.id}`);
const common = z.object({
  id: z.string(),
  title: z.string().optional(),
  model: modelSchema.optional(),
  time: z.object({ created: z.number() }),
});
const folder = z.object({ directory: z.string() });
const sessionSchema = z.union([
  common.extend(folder.shape),
  common.extend({ location: folder }).transform(({ location, ...session }) => ({ ...session, ...location })),
]);
const partsSchema = z
  .array(z.object({ type: z.string(), text: z.string().optional(), ignored: z.boolean().optional() }))
  .transform((parts) =>
    parts.flatMap(({ type, text, ignored }) => (type === "text" && text && !ignored ? text : [])).join("\n"),
  );
const messageSchema = z.union([
  z
    .object({ info: z.object({ role: z.string() }), parts: partsSchema })
    .transform(({ info, parts }) => ({ role: info.role, text: parts })),
  z
    .object({ type: z.string(), text: z.string().optional(), content: partsSchema.optional().catch(undefined) })
    .transform(({ type, text, content }) => ({ role: type, text: text ?? content ?? "" })),
]);
const pageSchema = z.object({
  data: z.array(z.unknown()),
  cursor: z.object({ next: z.string().nullish() }).optional(),
});

/** Follows OpenCode 2's pages. `first` is the query of the first one. */
async function readPages({ get }: SessionSource, path: string, first: string, limit = Infinity): Promise<unknown[]> {
  const items: unknown[] = [];
  for (let query = first; ; ) {
    const { data, cursor } = pageSchema.parse(await get(`${path}?limit=${PAGE}&${query}`));
    items.push(...data);
    if (data.length < PAGE || !cursor?.next || items.length >= limit) return items;
    query = `cursor=${encodeURIComponent(cursor.next)}`;
  }
}

/** Newest first, without their message counts, which take a request each. */
export async function listOpenCodeSessions(source: SessionSource): Promise<Omit<SessionSummary, "messageCount">[]> {
  const listed =
    source.generation === 1
      ? await source.get(`/experimental/session?limit=${SESSION_LIMIT}`)
      : await readPages(source, "/api/session", "order=desc", SESSION_LIMIT);
  return z
    .array(sessionSchema)
    .parse(listed)
    .sort((a, b) => b.time.created - a.time.created)
    .map(({ id, time, directory, model, title }) => ({
      id,
      runtime: "opencode" as const,
      time: new Date(time.created).toISOString(),
      folder: directory,
      model,
      title,
    }));
}

/** What was said, without tool calls and notices. */
export async function readOpenCodeMessages(source: SessionSource, id: string): Promise<SessionMessage[]> {
  const listed =
    source.generation === 1
      ? await source.get(`/session/${id}/message`)
      : await readPages(source, `/api/session/${id}/message`, "order=asc");
  return z
    .array(messageSchema)
    .parse(listed)
    .flatMap(({ role, text }) => (text && (role === "user" || role === "assistant") ? { role, text } : []));
}

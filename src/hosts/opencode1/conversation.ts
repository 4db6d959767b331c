import type { PluginInput } from "@opencode-ai/plugin";
import * as z from "zod";
import { getMessage } from "../../lib/errors.ts";
import { takeHead } from "../../lib/text.ts";
import { wrapClient } from "../../runtimes/opencode/v1/api.ts";
import { enqueue, getSession, listBusySessions, readChoice } from "../../runtimes/opencode/v1/sessions.ts";
import { type Conversation, chooseSessionTitle, type Tone } from "../opencode/conversation.ts";

const messagesSchema = z.array(
  z.object({ info: z.object({ id: z.string(), role: z.string(), parentID: z.string().optional() }) }),
);
let noteCount = 0;

export type Project = Pick<Conversation, "directory" | "defaults"> & Pick<PluginInput, "client">;

export function openConversation({ client, directory, defaults }: Project, session: string): Conversation {
  const api = wrapClient(client);

  /** While a turn runs, a message of its own would cost a model call; a part added to the turn's prompt does not. */
  async function attachToPrompt(text: string): Promise<void> {
    const messages = messagesSchema.parse(await api.call("GET", `/session/${session}/message?limit=1`, directory));
    const last = messages.at(-1)?.info;
    const messageID = last?.role === "user" ? last.id : last?.parentID;
    // Parts are shown in the order of their ids, and the host's own are hexadecimal.
    const id = `prt_z${Date.now().toString(36)}${String(noteCount++).padStart(6, "0")}`;
    const part = { id, sessionID: session, messageID, type: "text", text, ignored: true };
    await api.call("PATCH", `/session/${session}/message/${messageID}/part/${id}`, directory, part);
  }

  async function show(text: string): Promise<void> {
    const [info, busy] = await Promise.all([getSession(api, directory, session), listBusySessions(api, directory)]);
    if (info && !busy.includes(session)) {
      const parts = [{ type: "text", text, ignored: true, metadata: { ralph: "notice" } }];
      await api.call("POST", `/session/${session}/message`, directory, { ...readChoice(info), noReply: true, parts });
    } else {
      if (info) await attachToPrompt(text);
      // A note on the running turn's prompt may have scrolled out of sight.
      toast(text, "info");
    }
  }

  function toast(text: string, variant: Tone): void {
    const body = { title: "Ralph", message: takeHead(text, 400), variant, duration: 8000 };
    // With no interface attached there is nobody to miss a toast.
    api.call("POST", "/tui/show-toast", directory, body).catch(() => undefined);
  }

  return {
    directory,
    session,
    defaults,
    toast,
    say: (text) =>
      enqueue(session, () => show(text)).catch((error) => toast(`${text}\n(${getMessage(error)})`, "warning")),
    async openAgent(run, onSessions) {
      const { openCode1Agent } = await import("../../runtimes/opencode/v1/agent.ts");
      const title = chooseSessionTitle((await getSession(api, directory, session))?.title, run.request);
      if (title) await api.call("PATCH", `/session/${session}`, directory, { title });
      return openCode1Agent(api, run, { attended: true, onSessions });
    },
  };
}

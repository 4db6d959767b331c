import { takeHead } from "../../lib/text.ts";
import { readGeneration } from "../../runtimes/opencode/server.ts";
import { openCode2Agent } from "../../runtimes/opencode/v2/agent.ts";
import type { Api } from "../../runtimes/opencode/v2/api.ts";
import { getSession } from "../../runtimes/opencode/v2/sessions.ts";
import { type Conversation, chooseSessionTitle, type Tone } from "../opencode/conversation.ts";
import { createPluginApi } from "./api.ts";
import { Notices } from "./notices.ts";
import type { Project } from "./project.ts";

export async function nameSession({ ctx }: Project, sessionID: string, task: string): Promise<void> {
  const title = chooseSessionTitle((await getSession(createPluginApi(ctx), sessionID))?.title, task);
  if (title) await ctx.session.update({ sessionID, title });
}

export function openConversation(project: Project, session: string): Conversation {
  const { ctx, directory, defaults, holds } = project;
  const notices = project.notices.get(session) ?? new Notices(ctx, session);
  project.notices.set(session, notices);
  const direct = createPluginApi(ctx);
  const api: Api = {
    ...direct,
    session(call, id, body) {
      const send = (): Promise<unknown> => direct.session(call, id, body);
      return call === "prompt" && id === session ? notices.sendBefore(send) : send();
    },
  };
  const release = (): void => holds.get(session)?.();

  function toast(text: string, variant: Tone): void {
    // With no interface attached there is nobody to miss a toast.
    project.emit("toast", { sessionID: session, message: takeHead(text, 400), variant }).catch(() => undefined);
  }

  return {
    directory,
    session,
    defaults,
    toast,
    async say(text) {
      if (!(await notices.show(text))) toast(text, "info");
    },
    async openAgent(run, onSessions) {
      readGeneration(ctx.app.version, 2);
      const agent = await openCode2Agent(api, run, { attended: true, onSessions }, release);
      await nameSession(project, session, run.request);
      if (!run.settings.fresh) holds.set(session, () => undefined);
      return {
        ...agent,
        close() {
          release();
          holds.delete(session);
          return agent.close();
        },
      };
    },
  };
}

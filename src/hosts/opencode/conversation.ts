import type { Caller } from "../../commands/tools/caller.ts";
import { isDone, type Run } from "../../core/run.ts";
import type { Agent } from "../../engine/agent.ts";
import { toOneLine } from "../../lib/text.ts";
import type { Host } from "../../lifecycle/host.ts";
import type { Question } from "../../modes/mode.ts";
import { awaitAnswer, findChoice } from "../answers.ts";
import { awaitedAnswers, workingSessions } from "./live.ts";

export type Tone = "info" | "success" | "warning" | "error";

/** One session, as either OpenCode offers it to the plugin. */
export interface Conversation extends Pick<Host, "directory" | "defaults"> {
  session: string;
  /** Shows the text in the session, in order and without a model call. Never rejects. */
  say(text: string): Promise<void>;
  toast(text: string, tone: Tone): void;
  openAgent(run: Run, onSessions: (sessions: string[]) => void): Promise<Agent>;
}

/** One call of a tool, as either OpenCode offers it. The approvals throw if the user's rules or the user say no. */
export interface HostToolCall extends Pick<Caller, "signal" | "openCode"> {
  conversation: Conversation;
  /** `opencode run`, which exits after a turn. */
  oneShot: boolean;
  /** False for a subagent's session, and for one that a run made. */
  isUsers(): Promise<boolean>;
  approve(commands: string[]): Promise<void>;
  approveFolder(folder: string): Promise<void>;
}

/** A title for a session that has none yet. The host would have a model name it after our prompt, and not the task. */
export const chooseSessionTitle = (current: string | undefined, task: string): string | undefined =>
  current === undefined || current.startsWith("New session - ") ? `Ralph: ${toOneLine(task, 60)}` : undefined;

function renderQuestion({ text, choices, open }: Question): string {
  const how = choices.length === 0 ? "Type your answer." : `Type a number${open ? ", or an answer of your own" : ""}.`;
  return [
    `Ralph asks: ${toOneLine(text, 600)}`,
    ...choices.map((choice, index) => `  ${index + 1}. ${toOneLine(choice, 200)}`),
    how,
  ].join("\n");
}

/** The host's question dialog needs a model's tool call, so we ask in the chat and take the next message. */
async function askInChat(
  { session, say }: Conversation,
  question: Question,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { choices, open } = question;
  for (let lead = ""; ; lead = "That is not one of the choices.\n") {
    void say(lead + renderQuestion(question));
    const message = awaitAnswer(signal, (take) =>
      take ? awaitedAnswers.set(session, take) : awaitedAnswers.delete(session),
    );
    const typed = (await message)?.trim();
    if (typed === undefined) return undefined;
    const picked = findChoice(question, typed) ?? choices[Number(typed) - 1];
    const answer = picked ?? (open ? typed : "");
    if (!answer) continue;
    void say(`Answer: ${answer}`);
    return answer;
  }
}

function chooseTone(run: Run): Tone {
  if (isDone(run)) return "success";
  return run.status === "failed" ? "error" : "warning";
}

export function createHost(conversation: Conversation): Host {
  const { directory, session, defaults, say, toast } = conversation;
  return {
    directory,
    session,
    defaults,
    place: "opencode",
    ask: (question, signal) => askInChat(conversation, question, signal),
    presenter: {
      notice: ({ text }) => void say(text),
      progress: () => undefined,
      report(text, run) {
        workingSessions.delete(run.id);
        void say(text);
        toast(text.split("\n")[0] ?? "", chooseTone(run));
      },
    },
    async openOpenCode(run) {
      const mark = (await import("../../adapters/process/marks.ts")).makeRunMark(run.id);
      return conversation.openAgent(run, (sessions) => workingSessions.set(run.id, { sessions, mark }));
    },
  };
}

import type { TurnEnd } from "../../../core/turn.ts";
import { toFailedEnd } from "../../output.ts";
import { assembleReply, type ModelStep } from "../steps.ts";
import type { HostError, Message, Part } from "./events.ts";
import { readFailure } from "./failure.ts";

/** Compactions with no tool call between them, beyond which the host is going round in circles. */
const COMPACTION_LIMIT = 3;

/** How the host ends a turn when the user's rules deny `doom_loop`, which it asks on the third equal call of a step. */
const DENIED_REPEAT = /specified a rule which prevents.*doom_loop/s;

function interpretError(error: HostError): TurnEnd {
  if (error.name === "MessageAbortedError") return { ended: "interrupted" };
  if (DENIED_REPEAT.test(error.data.message ?? ""))
    return { ended: "stopped", cause: "one tool call was repeated, which OpenCode's doom_loop rule denies" };
  return toFailedEnd(readFailure(error));
}

/** The assistant messages of one turn in its own session, and what they add up to. */
export class Transcript {
  /** The message as which the host has stored the turn's prompt, once it has. */
  promptId: string | undefined;
  /** The session's first error since the latest step began. */
  error: HostError | undefined;
  /** The parts of every message, also of another turn's: a part can come before its message. */
  private readonly contents = new Map<string, ModelStep>();
  private readonly messages = new Map<string, Message>();
  private compactions = 0;
  private isRetrying = false;

  /** Tells whether the message begins a step of the turn. */
  addMessage(message: Message): boolean {
    const known = this.messages.get(message.id);
    if (!known && !this.isOurs(message)) return false;
    if (known?.time.completed === undefined || message.time.completed !== undefined)
      this.messages.set(message.id, message);
    if (known) return false;
    // The host has recovered from the error, as it does by compacting after an overflow.
    if (message.time.completed === undefined || message.finish) this.error = undefined;
    this.isRetrying = false;
    if (message.summary === true) this.compactions++;
    return true;
  }

  addPart(part: Part): void {
    const content = this.ensureContent(part.messageID);
    if (part.type === "text") content.texts.set(part.id, part.text ?? "");
    if (part.type === "tool") {
      content.callsTools = true;
      this.compactions = 0;
    }
  }

  /** The host will ask for the current step again, from its start. */
  noteRetry(): void {
    this.isRetrying = true;
    this.contents.delete(this.getLastMessage()?.id ?? "");
  }

  isCircling(): boolean {
    return this.compactions > COMPACTION_LIMIT;
  }

  /** Whether the last step ran its tools to the end and the host has taken no further one. */
  endsInTools(): boolean {
    const message = this.getLastMessage();
    const isCutOff = message?.finish === "length" || this.error?.name === "MessageOutputLengthError";
    return message?.time.completed !== undefined && this.ensureContent(message.id).callsTools && !isCutOff;
  }

  /** The turn as a reply, even if it has failed or has not ended. */
  reply(): TurnEnd {
    const spoken = [...this.messages.values()].filter(({ summary }) => summary !== true);
    return assembleReply(spoken.map(({ id, finish }) => ({ ...this.ensureContent(id), finish })));
  }

  /** How the turn ended, given that the session is idle. Undefined while no event says that it has. */
  end(): TurnEnd | undefined {
    const message = this.getLastMessage();
    const problem = message?.error ?? this.error;
    if (problem && problem.name !== "MessageOutputLengthError") return interpretError(problem);
    if (problem && message) this.messages.set(message.id, { ...message, finish: "length" });
    if (message?.time.completed === undefined || this.endsInTools()) return undefined;
    // Esc while the host waits to retry leaves a message that is complete, with no error and no answer.
    return this.isRetrying && !message.finish ? { ended: "interrupted" } : this.reply();
  }

  private getLastMessage(): Message | undefined {
    return [...this.messages.values()].at(-1);
  }

  private ensureContent(id: string): ModelStep {
    const content = this.contents.get(id) ?? { texts: new Map(), callsTools: false };
    this.contents.set(id, content);
    return content;
  }

  /** A message that is complete when first seen may be a late echo of an earlier turn. The host's ids sort by time. */
  private isOurs({ role, time, parentID }: Message): boolean {
    const answersUs = parentID !== undefined && this.promptId !== undefined && parentID >= this.promptId;
    return role === "assistant" && (time.completed === undefined || answersUs);
  }
}

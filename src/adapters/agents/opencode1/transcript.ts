import type { TurnEnd } from "../../../core/turn.ts";
import { replyOf, type Step } from "../opencode/steps.ts";
import { failureOf, type HostError, type Message, type Part } from "./events.ts";

/** Compactions with no tool call between them, beyond which the host is going round in circles. */
const COMPACTION_LIMIT = 3;

/** The assistant messages of one turn in its own session, and what they add up to. */
export interface Transcript {
  message(message: Message): void;
  part(part: Part): void;
  error(error: HostError): void;
  isCircling(): boolean;
  /** How the turn ended, given that the session is idle. `refused` is a person's no to one of its asks. */
  end(refused: boolean): TurnEnd;
}

export function createTranscript(): Transcript {
  const steps = new Map<string, Step & { message: Message }>();
  let error: HostError | undefined;
  let compactions = 0;

  return {
    message(message) {
      const step = steps.get(message.id);
      if (step) step.message = message;
      // One that is complete at first sight is a late echo of an earlier turn.
      else if (message.role === "assistant" && message.time.completed === undefined) {
        steps.set(message.id, { message, texts: new Map(), callsTools: false });
        // The host has got over it, as it does by compacting after an overflow.
        error = undefined;
        if (message.summary === true) compactions++;
      }
    },

    part(part) {
      const step = steps.get(part.messageID);
      if (step && part.type === "text") step.texts.set(part.id, part.text ?? "");
      if (step && part.type === "tool") {
        step.callsTools = true;
        compactions = 0;
      }
    },

    error(next) {
      error ??= next;
    },

    isCircling: () => compactions > COMPACTION_LIMIT,

    end(refused) {
      const all = [...steps.values()];
      const last = all.at(-1);
      const problem = last?.message.error ?? error;
      if (problem?.name === "MessageAbortedError") return { ended: "interrupted" };
      if (problem && problem.name !== "MessageOutputLengthError")
        return { ended: "failed", failure: failureOf(problem) };
      // After Esc the idle can come before the error is stored; what shows then is a turn that broke off.
      if (last?.message.time.completed === undefined || last.callsTools)
        return { ended: refused ? "denied" : "interrupted" };
      return replyOf(all.filter((step) => step.message.summary !== true));
    },
  };
}

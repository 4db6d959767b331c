import { joinParts } from "../../../core/signals.ts";
import type { TurnEnd } from "../../../core/turn.ts";
import { failureOf, type HostError, type Message, type Part } from "./events.ts";

/** Compactions with no tool call between them, beyond which the host is going round in circles. */
const COMPACTION_LIMIT = 3;

interface Step {
  message: Message;
  texts: Map<string, string>;
  callsTools: boolean;
}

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
  const steps = new Map<string, Step>();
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
      // A turn has several closing messages when the host compacts and continues, or the user types into it.
      const said = (closing: boolean): string =>
        all
          .filter((step) => step.message.summary !== true && step.callsTools !== closing)
          .map((step) => joinParts([...step.texts.values()]))
          .filter(Boolean)
          .join("\n\n");
      return { ended: "replied", text: said(true), earlierText: said(false) };
    },
  };
}

import type { Question } from "../modes/mode.ts";

/**
 * Waits for a person's answer, or gives undefined if the signal aborts. `register` is called with a function that takes
 * the answer, and with undefined once the wait is over.
 */
export function awaitAnswer(
  signal: AbortSignal,
  register: (answer: ((text: string) => void) | undefined) => void,
): Promise<string | undefined> {
  return new Promise((resolve) => {
    const finish = (text?: string): void => {
      register(undefined);
      signal.removeEventListener("abort", giveUp);
      resolve(text);
    };
    const giveUp = (): void => finish();
    register(finish);
    signal.addEventListener("abort", giveUp);
    if (signal.aborted) giveUp();
  });
}

/** The choice that was typed, in any letter case. */
export const findChoice = ({ choices }: Question, typed: string): string | undefined =>
  choices.find((choice) => choice.toLowerCase() === typed.trim().toLowerCase());

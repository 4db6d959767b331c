import { InputError } from "../lib/errors.ts";

/** Reports print `--hint "…"`. Pasted as it stands, that would start paid turns with no advice. */
export function refusePlaceholder(hint: string | undefined): void {
  if (hint?.trim() === "…") throw new InputError("Put your own advice for the agent in place of the three dots.");
}

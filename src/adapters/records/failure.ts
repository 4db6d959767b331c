import { head, printable, tail } from "../../core/text.ts";
import type { Attempt } from "./attempt.ts";

const KEPT_AT_EACH_END = 500;

/** A failed attempt's category, and its error cut to both ends: the cause comes first, a tool's summary last. */
export function failureOf(attempt: Attempt): { category: string; error: string } {
  const error = printable(attempt.error ?? "").trim();
  const fits = error.length <= 2 * KEPT_AT_EACH_END;
  return {
    category: attempt.failureCategory ?? "unknown",
    error: fits ? error : `${head(error, KEPT_AT_EACH_END)}\n${tail(error, KEPT_AT_EACH_END)}`,
  };
}

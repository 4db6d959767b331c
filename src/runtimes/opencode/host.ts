import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { TurnEnd } from "../../core/turn.ts";
import { InputError, SetupError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { toFailedEnd } from "../output.ts";
import { READING_TOOLS } from "./reader.ts";

/** How long OpenCode may take to start, and again to open a project. */
export const START_LIMIT_MS = 120_000;
const ASK_AGAIN_MS = 250;

/** The host answered, and said no. Any other rejection means that it cannot be reached. */
export class HostRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** OpenCode 2 says "not yet" when a project's plugins take over 5 s to load, and goes on loading them. */
const isNotReady = (error: HostRefusal): boolean => error.status === 503;

export const HOST_GONE: TurnEnd = toFailedEnd({ kind: "crashed", message: "OpenCode went away" });

/** How a turn ends when a request of its own fails. */
export function toTurnEnd(error: unknown, signal: AbortSignal): TurnEnd {
  if (signal.aborted) return { ended: "interrupted" };
  if (error instanceof InputError) return toFailedEnd({ kind: "permanent", message: error.message });
  if (error instanceof z.ZodError) {
    const message = `OpenCode's answer cannot be read (${toOneLine(z.prettifyError(error), 200)}). Run \`ralph-loop doctor\`, and update ralphproof.`;
    return toFailedEnd({ kind: "unknown", message });
  }
  if (!(error instanceof HostRefusal)) return HOST_GONE;
  if (error.status === 404) return { ended: "deleted" };
  return toFailedEnd({ kind: isNotReady(error) ? "transient" : "unknown", message: error.message });
}

/**
 * Repeats one of the first requests about a project until the host is ready. Any other refusal means a broken config.
 */
export async function retryUntilReady<T>(directory: string, request: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + START_LIMIT_MS;
  while (true) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof HostRefusal)) throw error;
      if (!isNotReady(error))
        throw new InputError(`${error.message.replace(/\.$/, "")}. Check OpenCode's config for ${directory}.`);
      const remedy = "Try again, or check whether one of its plugins hangs.";
      if (Date.now() >= deadline)
        throw new SetupError(`${error.message}, for ${START_LIMIT_MS / 60_000} minutes. ${remedy}`);
    }
    await sleep(ASK_AGAIN_MS);
  }
}

/** Handles the failure of a look-up: undefined if the host does not know the thing. Any other error is thrown again. */
export function ignoreNotFound(error: unknown): undefined {
  if (error instanceof HostRefusal && (error.status === 400 || error.status === 404)) return undefined;
  throw error;
}

/** What both OpenCodes say of a session. */
export const commonSessionSchema = z.object({
  id: z.string(),
  parentID: z.string().optional(),
  title: z.string().optional(),
  agent: z.string().optional(),
  model: z.object({ id: z.string(), providerID: z.string(), variant: z.string().optional() }).optional(),
});

/** The last two are not tools, but permissions that the host asks for before a tool call. */
const READING = [...READING_TOOLS, "external_directory", "doom_loop"];

/**
 * The user's own rules for reading, to repeat after a rule that denies everything: a blanket allow would override
 * their denies. `field` is the one that names what a rule is about.
 */
export function pickReadingRules<Rule extends Record<string, string>>(rules: Rule[], field: keyof Rule): Rule[] {
  return rules.flatMap((rule) =>
    READING.filter((name) => rule[field] === name || rule[field] === "*").map((name) => ({ ...rule, [field]: name })),
  );
}

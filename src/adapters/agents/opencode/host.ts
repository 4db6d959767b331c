import { InputError } from "../../../core/errors.ts";
import type { Run } from "../../../core/run.ts";
import type { TurnEnd } from "../../../core/turn.ts";
import type { TurnRequest } from "../../../engine/agent.ts";

export interface OpenCodeOptions {
  /** A person may be watching, and so gets the first chance to answer an ask. */
  attended: boolean;
  /** Called whenever the sessions that are at work for the run change. */
  onSessions(sessions: string[]): void;
}

/** The host answered, and said no. Any other rejection means that it cannot be reached. */
export class HostRefusal extends Error {
  readonly status: number;
  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const HOST_GONE: TurnEnd = { ended: "failed", failure: { kind: "crashed", message: "OpenCode went away" } };

/** How a turn ends when a request of its own fails. */
export function endOfError(error: unknown, signal: AbortSignal): TurnEnd {
  if (signal.aborted) return { ended: "interrupted" };
  if (!(error instanceof HostRefusal || error instanceof InputError)) return HOST_GONE;
  return error instanceof HostRefusal && error.status === 404
    ? { ended: "deleted" }
    : { ended: "failed", failure: { kind: "permanent", message: error.message } };
}

/** A host that refuses the first requests cannot open the project. */
export function openingError(error: unknown, directory: string): unknown {
  return error instanceof HostRefusal
    ? new InputError(`${error.message}. Check OpenCode's config for ${directory}.`)
    : error;
}

/** For the failure of a look-up: the host does not know the thing. */
export function absent(error: unknown): undefined {
  if (error instanceof HostRefusal && error.status < 500) return undefined;
  throw error;
}

/**
 * The session that a new one goes under: the user's, else, for a reviewer, the worker that it reviews. Only a session
 * in the same folder can be a child.
 */
export function parentFor(run: Run, request: TurnRequest, lastWorker: string | undefined): string | undefined {
  if (request.directory !== run.directory) return undefined;
  return run.session ?? (request.readOnly ? lastWorker : undefined);
}

/** A prompt's metadata. With the run's id, our plugin in a server that we did not start marks the turn's commands. */
export const metadataOf = ({ id, settings }: Run, mark: string): object => ({
  ralph: mark,
  ...(settings.attach && { ralphRun: id }),
});

const READING = ["read", "grep", "glob", "list", "external_directory"];

/**
 * The user's own rules for reading, to repeat after a rule that denies everything: a blanket allow would override
 * their denies. `field` is the one that names what a rule is about.
 */
export function readingRules<Field extends string, Rule extends Record<Field, string>>(
  rules: Rule[],
  field: Field,
): Rule[] {
  return rules.flatMap((rule) =>
    READING.filter((name) => rule[field] === name || rule[field] === "*").map((name) => ({ ...rule, [field]: name })),
  );
}

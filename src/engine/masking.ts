// Secrets are masked where outside text enters a run, so that nothing which is made from that text can hold one.
import type { Event } from "../core/events.ts";
import type { Masker } from "../lib/masker.ts";
import type { Activity, Agent } from "./agent.ts";
import type { Ports } from "./ports.ts";

export interface Secret {
  value: string;
  /** Reads after "holds" or "copied", such as "the value of $API_KEY". */
  source: string;
  /** The secret is known only by its form, which the made-up values in tests have too. */
  mayBeFixture?: boolean;
}

export interface Secrets extends Masker {
  /** The known values in the text that cannot be there by chance. */
  find(text: string): Secret[];
  /** If the text is a copy of an ignored file of the user's, its lines. */
  findOriginal(text: string): Secret[];
  /** Learns the values that the project's secret files hold by now. */
  refresh(): Promise<void>;
}

/** The fields that hold words. Paths, commands and ids are compared later, so they must stay as they are. */
const WORDS = new Set(["text", "earlierText", "summary", "message", "what", "output", "detail", "cause"]);

function maskWords<T extends object>(value: T, mask: (text: string) => string): T {
  const masked = Object.entries(value).map(([key, field]: [string, unknown]) => {
    if (typeof field === "string") return [key, WORDS.has(key) ? mask(field) : field];
    return [key, field && typeof field === "object" && !Array.isArray(field) ? maskWords(field, mask) : field];
  });
  return { ...value, ...Object.fromEntries(masked) };
}

/** Masks what git, a hook or a failure has said. What the user typed stays as typed. */
export function maskEvent(event: Event, { mask }: Masker): Event {
  const isUsers = event.type === "hint" || event.type === "resume";
  return isUsers ? event : maskWords(event, mask);
}

function maskAgent(agent: Agent, secrets: Secrets, learnSecrets: () => Promise<void>): Agent {
  return {
    close: () => agent.close(),
    readerCanWrite: (role) => agent.readerCanWrite?.(role) ?? false,
    async turn(request, report, signal) {
      await learnSecrets();
      const end = await agent.turn(request, (activity: Activity) => report(maskWords(activity, secrets.mask)), signal);
      // A plan holds commands, which must still run with the development password that they name.
      const isPlan = request.role === "planner" && end.ended === "replied";
      return maskWords(end, isPlan ? secrets.maskKnown : secrets.mask);
    },
  };
}

/** Masking shortens a diff, so its length no longer tells that it reached its limit. */
const CUT = "\n…";
export const isCut = (diff: string, limit: number): boolean => diff.length >= limit || diff.endsWith(CUT);

/** A command may print a secret that was written since the last one ran. */
function withRefresh<Options, Exit>(shell: (command: string, options: Options) => Promise<Exit>, secrets: Secrets) {
  return async (command: string, options: Options): Promise<Exit> => {
    await secrets.refresh();
    return shell(command, options);
  };
}

/** The ports as actions see them: an agent's words and every diff come masked. The shell masks its own output. */
export function maskPorts(ports: Ports, secrets: Secrets): Ports {
  const { agent, shell, testShell, unconfinedShell, workspace } = ports;
  let first: Promise<void> | undefined;
  const learnSecrets = (): Promise<void> => {
    first ??= secrets.refresh();
    return first;
  };
  return {
    ...ports,
    agent: maskAgent(agent, secrets, learnSecrets),
    shell: withRefresh(shell, secrets),
    testShell: withRefresh(testShell, secrets),
    unconfinedShell: unconfinedShell && withRefresh(unconfinedShell, secrets),
    workspace: {
      ...workspace,
      async diff(from, to, limit, paths) {
        const [diff] = await Promise.all([workspace.diff(from, to, limit, paths), learnSecrets()]);
        return secrets.mask(diff) + (diff.length >= limit ? CUT : "");
      },
    },
  };
}

import { join } from "node:path";
import * as z from "zod";
import { readBytes } from "../disk/files.ts";
import { appendJsonLines, readJsonLines } from "./json-lines.ts";

export const ITERATIONS_FILE = ".ralph-iterations.jsonl";

const optionalText = z.string().optional().catch(undefined);
const texts = z.array(z.string()).catch(() => []);

/** The fields that are read back. */
const knownSchema = z.object({
  timestamp: z.string().catch(""),
  epoch: z.number().catch(0),
  jobId: z.string().catch(""),
  iterationNumber: z.number().optional().catch(undefined),
  storyId: z.union([z.string(), z.number().transform(String)]),
  storyTitle: z.string().catch(""),
  sessionId: optionalText,
  codexSessionId: optionalText,
  commitHash: optionalText,
  promptHash: optionalText,
  promptFile: optionalText,
  success: z.boolean(),
  failureCategory: optionalText,
  toolNames: texts,
  filesModified: texts,
});
/** Lenient, and keeps unknown keys: other tools write this log too, with more fields or fewer. */
const loggedSchema = knownSchema.loose();
type LoggedAttempt = z.infer<typeof loggedSchema>;

/** The names under which other tools look for a runtime's session in the log. */
export interface LogFields {
  session: string;
  sessionFile: string;
}

/** One try at one story, under the names that the log uses. `jobId` and `iterationNumber` together identify it. */
export interface Attempt extends Omit<z.infer<typeof knownSchema>, "timestamp" | "codexSessionId"> {
  iterationNumber: number;
  sessionFile?: string;
  validationPassed: boolean;
  /** Only a failed attempt has this and a `failureCategory`. */
  validationOutput?: string;
  /** In milliseconds, as `epoch` is. */
  duration: number;
  toolCalls: number;
  lazyLearnings: boolean;
  runtime: string;
  model?: string;
  sandbox?: string;
  logFields?: LogFields | undefined;
  /** `summary` and `learnings` are not logged. They go to progress.txt and the context. */
  summary: string;
  learnings: string[];
}

interface IterationFilter {
  /** Keep only the newest so many. Without it, all. */
  limit?: number;
  onlyFailed?: boolean;
  sinceEpoch?: number;
  storyId?: string;
  jobId?: string;
}

/** The logged attempts that pass the filter, oldest first. */
export function readIterations(folder: string, filter: IterationFilter = {}): LoggedAttempt[] {
  const { limit = Infinity, onlyFailed, sinceEpoch = 0, storyId, jobId } = filter;
  const found = readJsonLines(join(folder, ITERATIONS_FILE), loggedSchema).filter(
    (entry) =>
      entry.epoch >= sinceEpoch &&
      !(onlyFailed && entry.success) &&
      (storyId === undefined || entry.storyId === storyId) &&
      (jobId === undefined || entry.jobId === jobId),
  );
  return found
    .slice(Math.max(0, found.length - limit))
    .map((entry) => ({ ...entry, sessionId: entry.sessionId ?? entry.codexSessionId }));
}

export function isLogged(folder: string, { jobId, iterationNumber }: Attempt): boolean {
  // The log grows with the backlog, so it is parsed only if it holds the text that we write for this attempt.
  const identity = JSON.stringify({ jobId, iterationNumber }).slice(1, -1);
  if (!readBytes(join(folder, ITERATIONS_FILE))?.includes(identity)) return false;
  return readIterations(folder, { jobId }).some((entry) => entry.iterationNumber === iterationNumber);
}

export function appendIteration(folder: string, { summary, learnings, logFields: names, ...attempt }: Attempt): void {
  const { epoch, jobId, iterationNumber, storyId, storyTitle, sessionId, sessionFile, ...outcome } = attempt;
  const session = names ? { [names.session]: sessionId, [names.sessionFile]: sessionFile } : { sessionFile };
  const identity = { timestamp: new Date(epoch).toISOString(), epoch, jobId, iterationNumber, storyId, storyTitle };
  appendJsonLines(join(folder, ITERATIONS_FILE), [{ ...identity, sessionId, ...session, ...outcome }]);
}

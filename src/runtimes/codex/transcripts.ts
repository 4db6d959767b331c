// Codex keeps each thread in $CODEX_HOME/sessions/YYYY/MM/DD/rollout-<local time>-<id>.jsonl.

import { join, resolve } from "node:path";
import * as z from "zod";
import { listFolder } from "../../adapters/disk/files.ts";
import { codexFolder } from "../../adapters/disk/folders.ts";
import { parseJson } from "../../lib/json.ts";
import { fileLines } from "../file-lines.ts";

export interface Transcript {
  id: string;
  /** YYYY/MM/DD */
  day: string;
  file: string;
}

const Opening = z.object({
  type: z.literal("session_meta"),
  payload: z.object({
    /** The thread at the top, for a subagent at any depth. */
    session_id: z.string().optional(),
    parent_thread_id: z.string().nullish(),
    timestamp: z.string(),
    cwd: z.string(),
  }),
});

export function sessionsFolder(env: NodeJS.ProcessEnv, directory = "."): string {
  return resolve(directory, codexFolder(env), "sessions");
}

const newestFirst = (folder: string): string[] => listFolder(folder).sort().reverse();

/** The folders of the days, as YYYY/MM/DD, or those under one year or month. */
function* days(folder: string, ...date: string[]): Generator<string> {
  if (date.length === 3) yield date.join("/");
  else for (const name of newestFirst(join(folder, ...date))) yield* days(folder, ...date, name);
}

/** Newest first, back to the day `since`. Folders are listed only as they are reached. */
export function* transcripts(folder: string, since = ""): Generator<Transcript> {
  for (const day of days(folder)) {
    if (day < since) return;
    for (const name of newestFirst(join(folder, day))) {
      const id = /^rollout-.*-([\da-f]{8}-[\da-f-]{27})\.jsonl$/.exec(name)?.[1];
      if (id) yield { id, day, file: join(folder, day, name) };
    }
  }
}

export function findTranscript(folder: string, id: string): Transcript | undefined {
  for (const transcript of transcripts(folder)) if (transcript.id === id) return transcript;
  return undefined;
}

/** What a transcript's first line says of its thread. */
export function readOpening(file: string): z.infer<typeof Opening>["payload"] | undefined {
  const [first = ""] = fileLines(file);
  return parseJson(Opening, first)?.payload;
}

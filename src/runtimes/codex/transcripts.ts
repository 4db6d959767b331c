// Codex keeps each thread in $CODEX_HOME/sessions/YYYY/MM/DD/rollout-<local time>-<id>.jsonl.

import { join, resolve } from "node:path";
import * as z from "zod";
import { listFolder } from "../../adapters/disk/files.ts";
import { getCodexFolder } from "../../adapters/disk/folders.ts";
import { parseJson } from "../../lib/json.ts";
import { readLines } from "../file-lines.ts";

export interface Transcript {
  id: string;
  /** YYYY/MM/DD */
  day: string;
  file: string;
}

const Header = z.object({
  type: z.literal("session_meta"),
  payload: z.object({
    /** The thread at the top, for a subagent at any depth. */
    session_id: z.string().optional(),
    parent_thread_id: z.string().nullish(),
    timestamp: z.string(),
    cwd: z.string(),
  }),
});

export function getSessionsFolder(env: NodeJS.ProcessEnv, directory = "."): string {
  return resolve(directory, getCodexFolder(env), "sessions");
}

const listNewestFirst = (folder: string): string[] => listFolder(folder).sort().reverse();

/** The folders of the days, as YYYY/MM/DD, newest first. `date` narrows them to one year or month. */
function* walkDays(folder: string, ...date: string[]): Generator<string> {
  if (date.length === 3) yield date.join("/");
  else for (const name of listNewestFirst(join(folder, ...date))) yield* walkDays(folder, ...date, name);
}

/** Newest first, back to the day `since`. Folders are listed only as they are reached. */
export function* walkTranscripts(folder: string, since = ""): Generator<Transcript> {
  for (const day of walkDays(folder)) {
    if (day < since) return;
    for (const name of listNewestFirst(join(folder, day))) {
      const id = /^rollout-.*-([\da-f]{8}-[\da-f-]{27})\.jsonl$/.exec(name)?.[1];
      if (id) yield { id, day, file: join(folder, day, name) };
    }
  }
}

export function findTranscript(folder: string, id: string): Transcript | undefined {
  for (const transcript of walkTranscripts(folder)) if (transcript.id === id) return transcript;
  return undefined;
}

/** What a transcript's first line says of its thread. */
export function readHeader(file: string): z.infer<typeof Header>["payload"] | undefined {
  const [first = ""] = readLines(file);
  return parseJson(Header, first)?.payload;
}

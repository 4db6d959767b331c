import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { Event } from "../../core/events.ts";
import type { Run } from "../../core/run.ts";
import type { Store } from "../../engine/ports.ts";
import { listFolder, readText, replaceFile, uniqueName } from "../files.ts";
import { type RunKey, recordFile, runFolder } from "./runs.ts";

const EVENT_LOG_VERSION = 1;

const messageSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("cancel") }),
  z.object({ type: z.literal("pause"), reason: z.literal("interrupted") }),
  z.object({ type: z.literal("hint"), text: z.string() }),
]);
export type Message = z.infer<typeof messageSchema>;

/** Leaves a message for the process that drives the run, or that next does. Returns its file. */
export function sendMessage(key: RunKey, message: Message): string {
  const file = join(runFolder(key), "inbox", `${uniqueName()}.json`);
  replaceFile(file, JSON.stringify(message), false);
  return file;
}

export interface FileStore extends Store {
  /** A new path in the run's folder: the name, numbered in order. */
  newFile(name: string): string;
}

export function openStore(key: RunKey): FileStore {
  const folder = runFolder(key);
  const inbox = join(folder, "inbox");
  const counters = new Map<string, number>();
  let saved: Run | undefined;

  function newFile(name: string): string {
    const subfolder = join(folder, dirname(name));
    mkdirSync(subfolder, { recursive: true });
    const number = (counters.get(subfolder) ?? listFolder(subfolder).length) + 1;
    counters.set(subfolder, number);
    return join(subfolder, `${String(number).padStart(4, "0")}-${basename(name)}`);
  }

  return {
    newFile,

    save(run: Run, event: Event) {
      // Waiting for the disk at every step would be most of our time between turns.
      replaceFile(recordFile(key), JSON.stringify(run), run.status !== saved?.status);
      const log = join(folder, "events.jsonl");
      // A crash may have torn the last line, which must not swallow the next.
      if (!saved && readText(log)?.endsWith("\n") === false) appendFileSync(log, "\n");
      const entry = JSON.stringify({ version: EVENT_LOG_VERSION, at: run.updatedAt, ...event });
      if (event.type !== "tick") appendFileSync(log, `${entry}\n`);
      saved = run;
    },

    keep(name, content) {
      const file = newFile(name);
      writeFileSync(file, content);
      return file;
    },

    receive() {
      return listFolder(inbox)
        .filter((name) => name.endsWith(".json"))
        .sort()
        .flatMap((name) => {
          const text = readText(join(inbox, name));
          rmSync(join(inbox, name), { force: true });
          const message = messageSchema.safeParse(JSON.parse(text ?? "null"));
          return message.success ? [message.data] : [];
        });
    },
  };
}

import { lstatSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { slugify } from "../../formats/slug.ts";
import { digest } from "../../lib/text.ts";
import { ifExists, listFolder, makePrivateFolder, PRIVATE_FILE, replaceFile } from "../disk/files.ts";

const DAY = 24 * 60 * 60 * 1000;
const PROMPTS = { folder: join("ralph-iterations", "prompts"), extension: ".md", keptFor: 7 * DAY };
const EVENTS = { folder: "ralph-events", extension: ".json", keptFor: DAY };

interface RunEvent {
  type: "loop_start" | "story_committed" | "story_rejected" | "loop_complete" | "loop_error";
  jobId: string;
  workdir: string;
  [more: string]: unknown;
}

/** `home` may be another program's folder, so only our own folders in it are closed to other users. */
function writePrivately(path: string, content: string): void {
  makePrivateFolder(dirname(path));
  replaceFile(path, content, false, PRIVATE_FILE);
}

export function savePrompt(
  home: string,
  { jobId, storyId, prompt }: { jobId: string; storyId: string; prompt: string },
): { promptFile: string; promptHash: string } {
  const promptHash = digest(prompt);
  const name = [Date.now(), slugify(jobId, 60), slugify(storyId, 60), promptHash].join("-");
  const promptFile = join(home, PROMPTS.folder, name + PROMPTS.extension);
  writePrivately(promptFile, prompt);
  return { promptFile, promptHash };
}

let lastEventTime = 0;

/** Writes one file, whole or not at all. The names of a process's events sort in the order they happened. */
export function writeEvent(home: string, event: RunEvent): void {
  lastEventTime = Math.max(Date.now(), lastEventTime + 1);
  const path = join(
    home,
    EVENTS.folder,
    `${lastEventTime}-${event.type}-${slugify(event.jobId, 60)}${EVENTS.extension}`,
  );
  writePrivately(path, `${JSON.stringify({ timestamp: new Date().toISOString(), ...event }, null, 2)}\n`);
}

/** Removes prompts after 7 days and events after 24 hours. `now` is in milliseconds since 1970. */
export function pruneRecords(home: string, now: number): void {
  for (const { folder, extension, keptFor } of [PROMPTS, EVENTS]) {
    for (const name of listFolder(join(home, folder))) {
      const path = join(home, folder, name);
      const stats = name.endsWith(extension) ? ifExists(() => lstatSync(path)) : undefined;
      if (stats?.isFile() && now - stats.mtimeMs > keptFor) rmSync(path, { force: true });
    }
  }
}

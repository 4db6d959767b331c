import { randomInt } from "node:crypto";
import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { Event } from "../../core/events.ts";
import { listChangedTasks, type Run } from "../../core/run.ts";
import type { Store } from "../../engine/ports.ts";
import { formatJournalLine, formatRecord } from "../../formats/run-record.ts";
import { parseJson } from "../../lib/json.ts";
import {
  listFolder,
  makePrivate,
  makePrivateFolder,
  makeUniqueName,
  PRIVATE_FILE,
  readText,
  replaceFile,
} from "../disk/files.ts";
import { getStateFolder } from "../disk/folders.ts";
import { appendJsonLines } from "../records/json-lines.ts";
import { getEventLogFile, getJournalFile, getProjectFolder, getRecordFile, getRunFolder, type RunKey } from "./runs.ts";
import { openTestRunsIn } from "./test-runs.ts";

const EVENT_LOG_VERSION = 2;
/** Writing the record waits for the disk, which most of the journal's lines do not. */
const LEAST_JOURNAL_ROOM = 100_000;

const messageSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("cancel") }),
  z.object({ type: z.literal("pause"), reason: z.literal("interrupted") }),
  z.object({ type: z.literal("hint"), text: z.string() }),
]);
export type Message = z.infer<typeof messageSchema>;

/** Makes the run's folder, and closes it and those around it to other users. An earlier release left them open. */
export function makeRunFolder(key: RunKey): void {
  makePrivateFolder(getRunFolder(key));
  const project = getProjectFolder(key.directory);
  for (const folder of [getStateFolder(), dirname(project), project, dirname(getRunFolder(key))]) makePrivate(folder);
}

/** Leaves a message for the process that drives the run, or that next does. Returns its file. */
export function sendMessage(key: RunKey, message: Message): string {
  const file = join(getRunFolder(key), "inbox", `${makeUniqueName()}.json`);
  replaceFile(file, JSON.stringify(message), false);
  return file;
}

/**
 * Whether the event records which files a task builds on. If a power cut lost that, the task's edits would pass for its
 * start.
 */
const isStartingPoint = (event: Event, before: Run, after: Run): boolean =>
  event.type === "result" && (["prepared", "merged"].includes(event.result.kind) || before.baseline !== after.baseline);

/** Whether a task is about to land. If a power cut lost that, its commit would pass for somebody else's. */
const beginsLanding = (before: Run, after: Run): boolean =>
  listChangedTasks(after, before).some(([task, earlier]) => task.step === "land" && earlier?.step !== "land");

interface FileStore extends Store {
  /** A new path in the run's folder: the name, numbered in order. */
  newFile(name: string): string;
}

export const openTestRuns = (key: RunKey): Store["testRuns"] => openTestRunsIn(join(getRunFolder(key), "tests"));

export function openStore(key: RunKey): FileStore {
  const folder = getRunFolder(key);
  const inbox = join(folder, "inbox");
  const counters = new Map<string, number>();
  const log = getEventLogFile(key);
  /** A message's file stays until its effect is in the record, so that a crash between the two loses no hint. */
  const received = new Map<string, Event | undefined>();
  /** What the record and the journal hold, and how much more the journal may take before the record is written anew. */
  let saved: { run: Run; room: number } | undefined;
  // The count starts at random, so that a journal which an earlier process left does not seem to follow one of our
  // records.
  let revision = randomInt(2 ** 47);

  function write(run: Run, event: Event): void {
    const last = saved;
    // If this write fails halfway, the next starts from a whole record.
    saved = undefined;
    revision++;
    if (last && last.room > 0 && last.run.status === "running" && run.status === "running") {
      const line = formatJournalLine(last.run, run, revision);
      const flush = isStartingPoint(event, last.run, run) || beginsLanding(last.run, run);
      appendFileSync(getJournalFile(key), line, { mode: PRIVATE_FILE, flush });
      saved = { run, room: last.room - line.length };
      return;
    }
    const record = formatRecord(run, revision);
    replaceFile(getRecordFile(key), record, true, PRIVATE_FILE);
    rmSync(getJournalFile(key), { force: true });
    saved = { run, room: Math.max(record.length, LEAST_JOURNAL_ROOM) };
  }

  function newFile(name: string): string {
    const subfolder = join(folder, dirname(name));
    makePrivateFolder(subfolder);
    const number = (counters.get(subfolder) ?? listFolder(subfolder).length) + 1;
    counters.set(subfolder, number);
    return join(subfolder, `${String(number).padStart(4, "0")}-${basename(name)}`);
  }

  return {
    newFile,
    testRuns: openTestRuns(key),

    save(run: Run, event: Event) {
      // The record comes last: if this throws, the event has not happened.
      if (event.type !== "tick")
        appendJsonLines(log, [{ version: EVENT_LOG_VERSION, at: run.updatedAt, ...event }], PRIVATE_FILE);
      write(run, event);
      for (const [name, message] of received) {
        if (message !== event) continue;
        rmSync(join(inbox, name), { force: true });
        received.delete(name);
      }
    },

    keep(name, content) {
      const file = newFile(name);
      writeFileSync(file, content, { mode: PRIVATE_FILE });
      return file;
    },

    receive() {
      return listFolder(inbox)
        .filter((name) => name.endsWith(".json") && !received.has(name))
        .sort()
        .flatMap((name) => {
          const message = parseJson(messageSchema, readText(join(inbox, name)));
          received.set(name, message);
          return message ? [message] : [];
        });
    },
  };
}

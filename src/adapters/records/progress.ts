import { mkdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { encodeLike } from "../../formats/encoding.ts";
import { listSome, toOneLine } from "../../lib/text.ts";
import { appendToFile, readBytes } from "../disk/files.ts";
import type { Attempt } from "./iterations.ts";

export const PROGRESS_FILE = "progress.txt";

/** Writes the heading, unless the file has content already. Returns the file's content. */
export function startProgress(folder: string, projectName: string): Buffer {
  const path = join(folder, PROGRESS_FILE);
  const existing = readBytes(path);
  if (existing?.length) return existing;
  const heading = Buffer.from(`# Progress: ${toOneLine(projectName, 200)}\n`);
  mkdirSync(folder, { recursive: true });
  appendToFile(path, heading);
  return heading;
}

/** Appends in the file's own encoding and line ends, unless it holds the `identity` lines already. */
function appendEntry(folder: string, at: number, lines: string[], identity?: string[]): void {
  const existing = startProgress(folder, basename(resolve(folder)));
  const lineEnd = existing.includes(encodeLike(existing, "\r\n")) ? "\r\n" : "\n";
  const encode = (block: string[]): Buffer => encodeLike(existing, lineEnd + block.join(lineEnd) + lineEnd);
  const entry = ["---", `[${new Date(at).toISOString()}]`, ...lines];
  if (!existing.includes(encode(identity ?? entry))) appendToFile(join(folder, PROGRESS_FILE), encode(entry));
}

function formatOutcome(attempt: Attempt): string[] {
  const title = toOneLine(attempt.storyTitle, 200);
  if (attempt.success) {
    const files = toOneLine(listSome(attempt.filesModified, 30), 3000) || "none";
    return [`Completed: ${title}`, `Files: ${files}`, `Summary: ${toOneLine(attempt.summary, 1000)}`];
  }
  const { failureCategory: category, validationOutput: error = "" } = attempt;
  // Indented, so that a tool's output cannot pass for an entry.
  const [first, ...rest] = error.split("\n");
  return [`Failed: ${title} [${category}]`, `Validation: ${first}`, ...rest.map((line) => `  ${line}`.trimEnd())];
}

function formatLearnings({ learnings, lazyLearnings }: Attempt): string[] {
  if (learnings.length > 0) return ["Learnings:", ...learnings.map((learning) => `  - ${toOneLine(learning, 500)}`)];
  return lazyLearnings ? ["Learnings: none worth keeping (flagged as lazy)"] : [];
}

export function appendProgress(folder: string, attempt: Attempt): void {
  const identity = `Attempt: ${attempt.iterationNumber} of job ${toOneLine(attempt.jobId, 200)}`;
  appendEntry(folder, attempt.epoch, [...formatOutcome(attempt), ...formatLearnings(attempt), identity], [identity]);
}

/** Notes in progress.txt that a story was given up or blocked. The same note with the same time is written once. */
export function recordSkipped(folder: string, skip: { at: number; storyTitle: string; reason: string }): void {
  appendEntry(folder, skip.at, [
    `Skipped: ${toOneLine(skip.storyTitle, 200)}`,
    `Reason: ${toOneLine(skip.reason, 1000)}`,
  ]);
}

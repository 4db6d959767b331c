// The user's task: typed, in a file, or in a GitHub issue.

import { statSync } from "node:fs";
import { ifExists, readBytes } from "../adapters/disk/files.ts";
import { resolveProjectPath } from "../adapters/disk/paths.ts";
import { decode } from "../formats/encoding.ts";
import { InputError } from "../lib/errors.ts";
import type { Host } from "../lifecycle/host.ts";
import type { Input } from "./arguments.ts";

const TASK_LIMIT = 4 << 20;

export async function readTask({ text, options: { promptFile } }: Input, host: Host): Promise<string> {
  if (!promptFile) return text;
  if (text) throw new InputError("There is both a task and --prompt-file. Give only one.");
  if (promptFile === "-") {
    if (!host.readInput)
      throw new InputError("--prompt-file - reads standard input, which only a shell has. Give a file's path.");
    return host.readInput();
  }
  const path = resolveProjectPath(host.directory, promptFile);
  const stats = ifExists(() => statSync(path));
  if (!stats || stats.isDirectory()) throw new InputError(`--prompt-file: there is no file ${path}. Check the path.`);
  if (stats.size > TASK_LIMIT)
    throw new InputError(`--prompt-file: ${path} is over 4 MB. Name the file in a short task instead.`);
  return decode(readBytes(path) ?? new Uint8Array(), path).text;
}

interface Request {
  text: string;
  issue?: { url: string; title: string; state: string };
}

/** `example` is a command with a task, for when there is none. */
export async function readRequest(input: Input, host: Host, example: string): Promise<Request> {
  const usersWords = await readTask(input, host);
  const { issue: reference } = input.options;
  if (!reference) {
    if (usersWords.trim()) return { text: usersWords };
    throw new InputError(`The task is empty. Say what to do, as in: ${example}`);
  }
  const { openGitHub } = await import("../adapters/git/github.ts");
  const { buildIssueTask } = await import("../prompts/issue.ts");
  const issue = await openGitHub(host.directory).readIssue(reference);
  return { text: buildIssueTask(issue, usersWords), issue };
}

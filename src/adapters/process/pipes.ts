// Node connects a child's output by sockets, and Linux cannot open a socket by a path. So a script that writes to
// /dev/stdout or /dev/stderr, and works in a terminal, would fail under us. Scripts therefore get real pipes.
import { closeSync, existsSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tolerate } from "../disk/files.ts";
import { findProgram, SYSTEM_FOLDERS } from "./find-program.ts";
import { askSystem, type ChildProcessWithoutNullStreams, startProcess } from "./spawn.ts";

interface Pipe {
  /** The end that the child writes to. Close it once the child has been started. */
  writer: number;
  /** Passes on what is written, and ends with the last writer. */
  relay: ChildProcessWithoutNullStreams;
}

/** `cat` reads the pipe, because Bun, on which OpenCode runs the plugin, cannot read a pipe that it did not make. */
function openPipe(path: string, cat: string): Pipe {
  // Each end waits for the other as it is opened, unless the pipe is open for both already.
  const both = openSync(path, "r+");
  const writer = openSync(path, "w");
  const reader = openSync(path, "r");
  const relay = startProcess(cat, [], { stdio: [reader, "pipe", "ignore"], env: {}, detached: true });
  closeSync(reader);
  closeSync(both);
  return { writer, relay: relay as Pipe["relay"] };
}

/** Undefined on a system whose sockets serve, or where no pipe can be made, as on a full disk. */
export function openOutputPipes(): { stdout: Pipe; stderr: Pipe } | undefined {
  const mkfifo = findProgram("mkfifo", SYSTEM_FOLDERS);
  const cat = findProgram("cat", SYSTEM_FOLDERS);
  if (process.platform !== "linux" || !mkfifo || !cat) return undefined;
  const folder = tolerate(["ENOSPC", "EROFS", "EACCES", "ENOENT"], () => mkdtempSync(join(tmpdir(), "ralph-pipes-")));
  if (!folder) return undefined;
  const stdout = join(folder, "stdout");
  const stderr = join(folder, "stderr");
  askSystem(mkfifo, [stdout, stderr]);
  const pipes =
    existsSync(stdout) && existsSync(stderr)
      ? { stdout: openPipe(stdout, cat), stderr: openPipe(stderr, cat) }
      : undefined;
  rmSync(folder, { recursive: true });
  return pipes;
}

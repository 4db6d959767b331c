// Node connects a child's output by sockets, and Linux cannot open a socket by a path. So a script that writes to
// /dev/stdout or /dev/stderr, and works in a terminal, would fail under us. Scripts therefore get real pipes.
import { constants, existsSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tolerating } from "../disk/files.ts";
import { findProgram, SYSTEM_FOLDERS } from "./find-program.ts";
import { askSystem } from "./spawn.ts";

interface Pipe {
  reader: Socket;
  /** For the child. Close it once the child has been started. */
  writer: number;
}

function openPipe(path: string): Pipe {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return { writer: openSync(path, constants.O_WRONLY), reader: new Socket({ fd, writable: false }) };
}

/** Undefined on a system whose sockets serve, or where no pipe can be made, as on a full disk. */
export function openOutputPipes(): { stdout: Pipe; stderr: Pipe } | undefined {
  const mkfifo = process.platform === "linux" && findProgram("mkfifo", SYSTEM_FOLDERS);
  const folder =
    mkfifo && tolerating(["ENOSPC", "EROFS", "EACCES", "ENOENT"], () => mkdtempSync(join(tmpdir(), "ralph-pipes-")));
  if (!mkfifo || !folder) return undefined;
  const stdout = join(folder, "stdout");
  const stderr = join(folder, "stderr");
  askSystem(mkfifo, [stdout, stderr]);
  const pipes =
    existsSync(stdout) && existsSync(stderr) ? { stdout: openPipe(stdout), stderr: openPipe(stderr) } : undefined;
  rmSync(folder, { recursive: true });
  return pipes;
}

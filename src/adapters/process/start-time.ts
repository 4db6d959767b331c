import { askSystem } from "./spawn.ts";

/** Locks are polled, and asking starts a program, which on Windows is slow. */
const REMEMBERED_MS = 5000;

const remembered = new Map<number, { askedAt: number; startedAt: number | undefined }>();

/** A time as `ps -o lstart` prints it in UTC, such as "Sun Mar  1 09:05:00 2026". NaN for anything else. */
export const parseStart = (text: string): number =>
  /\d:\d\d:\d\d \d{4}$/.test(text) ? Date.parse(`${text} UTC`) : NaN;

function ask(pid: number): number {
  if (process.platform !== "win32") return parseStart(askSystem("ps", ["-o", "lstart=", "-p", String(pid)]));
  // Unlike Get-Process, CIM tells this of other users' processes too, and after a restart a service may have the id.
  const query = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate.ToUniversalTime().ToString('o')`;
  return Date.parse(askSystem("powershell.exe", ["-NoProfile", "-NonInteractive", "-Command", query]));
}

/** When the process started, in milliseconds since 1970. Undefined if the system does not say. */
export function readStartTime(pid: number): number | undefined {
  const known = remembered.get(pid);
  if (known && Date.now() - known.askedAt < REMEMBERED_MS) return known.startedAt;
  const startedAt = ask(pid) || undefined;
  remembered.set(pid, { askedAt: Date.now(), startedAt });
  return startedAt;
}

// The ports on which this Mac's own servers listen.
import { askSystem } from "./spawn.ts";

/** In BSD's `netstat`, a socket that waits for callers has `*.*` as its other end. */
export function readServedPorts(netstat: string): number[] {
  const sockets = netstat.matchAll(/^(?:tcp|udp)\S*\s+\d+\s+\d+\s+\S*\.(\d+)\s+\*\.\*/gm);
  return [...new Set([...sockets].map(([, port]) => Number(port)))];
}

export const listServedPorts = (): number[] => readServedPorts(askSystem("/usr/sbin/netstat", ["-an"]));

// macOS. A profile's last matching line decides, and it also holds for paths that do not exist yet.
import { type Backend, ordered, type Rule } from "./rules.ts";

const START = ["(version 1)", "(allow default)", "(deny file-write*)", '(allow file-write* (subpath "/dev"))'];
/** Other programs could be asked to do what the sandbox denies. */
const NO_HELPERS = ["(deny appleevent-send)", "(deny job-creation)", "(deny lsopen)"];

/** Paths are passed as parameters, so none has to be quoted. */
function linesOf({ access }: Rule, index: number): string[] {
  const place = `(subpath (param "P${index}"))`;
  if (access === "write") return [`(allow file-read* file-write* ${place})`];
  if (access === "read") return [`(allow file-read* ${place})`, `(deny file-write* ${place})`];
  return [
    `(deny file-read* file-write* ${place})`,
    // The way to a deeper folder that is allowed leads through this one.
    `(allow file-read-metadata ${place})`,
    `(deny network-outbound (remote unix-socket ${place}))`,
  ];
}

export const seatbelt: Backend = {
  program: "sandbox-exec",
  isolatesProcesses: false,
  mayHaveOverlays: false,
  howToInstall: "It is part of macOS, in /usr/bin. Put that on the PATH",
  remedyFor: () => "Start Ralph from a terminal that is not itself in a sandbox",

  argumentsFor(rules) {
    const all = ordered(rules);
    const profile = [...START, ...NO_HELPERS, ...all.flatMap(linesOf)].join("\n");
    return [...all.flatMap(({ path }, index) => ["-D", `P${index}=${path}`]), "-p", profile];
  },
};

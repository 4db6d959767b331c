// Where this process's output goes. A log of it in the project must not count as a change to the project.
import { fstatSync, readFileSync, readlinkSync, type Stats, statSync } from "node:fs";
import { ifReadable, listFolder } from "../disk/files.ts";

const makeKey = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/** What the programs that read the pipe have open for writing, as `tee` has its log. Only Linux tells. */
function listWrittenByReaders(pipe: Stats): Stats[] {
  if (process.platform !== "linux") return [];
  const isReader = (pid: string): boolean =>
    ifReadable(() => readlinkSync(`/proc/${pid}/fd/0`)) === `pipe:[${pipe.ino}]`;
  const isWriting = (pid: string, fd: string): boolean =>
    /^flags:\s*\d*[12]$/m.test(readFileSync(`/proc/${pid}/fdinfo/${fd}`, "utf8"));
  return listFolder("/proc")
    .filter((pid) => /^\d+$/.test(pid) && isReader(pid))
    .flatMap((pid) =>
      (ifReadable(() => listFolder(`/proc/${pid}/fd`)) ?? []).flatMap(
        (fd) => ifReadable(() => (isWriting(pid, fd) ? statSync(`/proc/${pid}/fd/${fd}`) : undefined)) ?? [],
      ),
    );
}

/** Gives the test of whether a file receives our standard output or error, directly or through pipes. */
export function findOwnOutput(): (file: Stats) => boolean {
  const targets = new Map(
    [1, 2].flatMap((fd) => ifReadable(() => fstatSync(fd)) ?? []).map((each) => [makeKey(each), each]),
  );
  // The map grows as it is walked, which follows a whole pipeline.
  for (const target of targets.values())
    for (const next of target.isFIFO() ? listWrittenByReaders(target) : []) targets.set(makeKey(next), next);
  return (file) => file.isFile() && targets.get(makeKey(file))?.isFile() === true;
}

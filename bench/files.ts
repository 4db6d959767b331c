// Whether cost follows the number of files, and stays apart from the size of one. These runs need no host.
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { getRunFolder } from "../src/adapters/store/runs.ts";
import { story, storyFile } from "../test/support/backlogs.ts";
import { gitProject, scratch } from "../test/support/files.ts";
import { ralph } from "../test/support/in-process.ts";
import { cpuTime, type Figure, inTurns, ratio, withScratchHome } from "./kit.ts";

interface Scenario {
  mode: "loop" | "backlog" | "parallel";
  /** Commands that the agent and the check run besides their ordinary work. */
  agent?: string;
  check?: string;
  ignored?: boolean;
}

async function measure({ mode, agent = "true", check = "true", ignored }: Scenario) {
  const verify = `test -f a.txt && ${check}`;
  const directory = gitProject({
    ".gitignore": ignored ? "made/\n" : "",
    ...storyFile(story("a", { validationCommand: verify })),
  });
  const args = {
    loop: ["Do the work", "--verify", verify],
    backlog: ["stories", "run"],
    parallel: ["stories", "run", "--parallel", "2"],
  }[mode];
  const start = cpuTime();
  const { run } = await ralph(directory, args, { worker: ({ sh }) => sh(`echo built > a.txt && ${agent}`) });
  const cpu = cpuTime() - start;
  if (run?.status !== "approved") throw new Error(`the run ended as ${run?.status}: ${run?.detail}`);
  return { cpu, record: getRunFolder(run) };
}

const making = (count: number) => `mkdir -p made && seq ${count} | split -l 1 -a 5 - made/file-`;

const MANY_FILES: Record<string, (make: string) => Scenario> = {
  "a check, in a loop": (check) => ({ mode: "loop", check }),
  "a check, in a loop, ignored": (check) => ({ mode: "loop", check, ignored: true }),
  "a check, in a backlog": (check) => ({ mode: "backlog", check }),
  "a check, in a backlog, ignored": (check) => ({ mode: "backlog", check, ignored: true }),
  "a parallel worker": (agent) => ({ mode: "parallel", agent }),
};

export const manyFiles = (): Promise<Figure[]> =>
  withScratchHome(async () => {
    const figures: Figure[] = [];
    // The first run in a process also loads and compiles the code.
    await measure({ mode: "parallel" });
    for (const [who, scenario] of Object.entries(MANY_FILES)) {
      const cpuFor = (count: number) => async () => (await measure(scenario(making(count)))).cpu;
      const [few, many] = await inTurns(1, cpuFor(2000), cpuFor(20_000));
      figures.push(ratio(`CPU for 20,000 / 2,000 files made by ${who}`, many, few, { atMost: 10 }));
    }
    return figures;
  });

const bytesIn = (folder: string): number =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => statSync(join(folder, name)))
    .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);

export const largeFile = (): Promise<Figure[]> =>
  withScratchHome(async () => {
    const records = new Map<number, number>();
    await measure({ mode: "backlog" });
    const cpuFor = (bytes: number) => async () => {
      // Random bytes do not compress. They are made beforehand, so that making them is not measured.
      const file = join(scratch(), "data.bin");
      execFileSync("sh", ["-c", `head -c ${bytes} /dev/urandom > "${file}"`]);
      const { cpu, record } = await measure({ mode: "backlog", agent: `mv "${file}" .` });
      records.set(bytes, bytesIn(record));
      return cpu;
    };
    const [small, large] = await inTurns(3, cpuFor(1 << 10), cpuFor(500 << 20));
    const [smallRecord, largeRecord] = records.values();
    const kb = (bytes: number) => `${(bytes / 1024).toFixed(0)} KB`;
    return [
      {
        what: "Run record after a 500 MB / a 1 KB file",
        measured: `${(largeRecord / smallRecord).toFixed(2)}× (${kb(largeRecord)} / ${kb(smallRecord)})`,
        target: "at most 1.25×",
        met: largeRecord <= 1.25 * smallRecord,
      },
      // The large file costs a second run of the check, in a copy without it.
      ratio("CPU for a 500 MB / a 1 KB file", large, small, { atMost: 2 }),
    ];
  });

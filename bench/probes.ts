// What one round of probes adds to a run, in a project with many installed files. These runs need no host.
import { setTimeout as sleep } from "node:timers/promises";
import { judgeProbe, PROBE_LIMITS } from "../src/checks/probes.ts";
import { gitProject, writeFiles } from "../test/support/files.ts";
import { ralph, type Script } from "../test/support/in-process.ts";
import { APPROVED, probe } from "../test/support/model/script.ts";
import { DISCOUNTED, LEGACY, SHOP } from "../test/support/shop.ts";
import { type Figure, inTurns, ms, time, withScratchHome } from "./kit.ts";

const PACKAGES = 1000;
const FILES_IN_PACKAGE = 20;
const TARGET_MS = 3000;

/** A worktree has no copy for checks yet. That is made while the reviewer reads, which a real one does for some seconds. */
const PLACES = {
  "in place": { flags: [], readingMs: 0, rounds: 2 },
  "with `--worktree` and a reviewer that reads for 10 s": { flags: ["--worktree"], readingMs: 10_000, rounds: 1 },
  "with `--worktree` and a reviewer that takes no time": { flags: ["--worktree"], readingMs: 0, rounds: 2 },
};
const READ = `node -e 'require("part-0"); import("./price.js").then(({ total }) => process.exit(total(10, 10) === 90 ? 0 : 1))'`;
const SCRIPTS = { "only read": READ, "write a scratch file": `echo 90 > scratch.txt && ${READ}` };

/** The manifest declares every package, or copies would leave it out. */
function createProject(): string {
  const names = Array.from({ length: PACKAGES }, (_, index) => `part-${index}`);
  const dependencies = Object.fromEntries(names.map((name) => [name, "1.0.0"]));
  const manifest = JSON.stringify({ ...JSON.parse(SHOP["package.json"]), dependencies });
  const directory = gitProject({ ...SHOP, "package.json": manifest, ".gitignore": "node_modules\n" });
  for (const name of names) {
    const files = { "package.json": JSON.stringify({ name, version: "1.0.0", main: "1.js" }) };
    for (let index = 1; index < FILES_IN_PACKAGE; index++) files[`${index}.js`] = `// ${name}\n`.repeat(100);
    writeFiles(`${directory}/node_modules/${name}`, files);
  }
  return directory;
}

/** The time of a whole run in a new project. With a script, its reviewer first has a round of that run. */
async function timeRun({ flags, readingMs }: { flags: string[]; readingMs: number }, script?: string): Promise<number> {
  const directory = createProject();
  const count = script ? PROBE_LIMITS.perRound : 0;
  const round = Array.from({ length: count }, (_, index) => probe(`case-${index}`, script)).join("");
  const team: Script = {
    worker: ({ write }) => write({ "price.js": DISCOUNTED + LEGACY }),
    async reviewer({ n }) {
      if (n === 1) await sleep(readingMs);
      return script && n === 1 ? round : APPROVED;
    },
  };
  return time(async () => {
    const { run } = await ralph(directory, ["Give 10% off from ten items", ...flags], team);
    if (run?.status !== "approved") throw new Error(`the run ended as ${run?.status}: ${run?.detail}`);
    if (run.noSandbox) throw new Error(`probes have no sandbox here: ${run.noSandbox}`);
    const telling = run.tasks[0].review.probes.filter(
      (each) => judgeProbe(each) === "passed" && each.onOld?.exit === 1,
    );
    if (telling.length !== count) throw new Error(`only ${telling.length} of ${count} probes told old from new`);
  });
}

export const probes = (): Promise<Figure[]> =>
  withScratchHome(async () => {
    const figures: Figure[] = [];
    // The first run in a process also loads and compiles the code.
    await timeRun(PLACES["in place"], READ);
    for (const [place, way] of Object.entries(PLACES)) {
      const probed = Object.values(SCRIPTS).map((script) => () => timeRun(way, script));
      const [without, ...withRound] = await inTurns(way.rounds, () => timeRun(way), ...probed);
      for (const [index, kind] of Object.keys(SCRIPTS).entries()) {
        const added = withRound[index] - without;
        figures.push({
          what: `Added by 8 probes that ${kind}, among 20,000 installed files, ${place}`,
          measured: `${ms(added)} (${ms(withRound[index])} − ${ms(without)})`,
          target: "at most 3 s",
          met: added <= TARGET_MS,
        });
      }
    }
    return figures;
  });

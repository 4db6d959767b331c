// Prints the benchmark's tables. Each part has a process of its own: one that fails or hangs ends no other, and none
// inherits the memory of another, which would make every program that it starts dearer.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism, cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { signalProcess } from "../src/adapters/process/group.ts";
import { removeScratch, scratch } from "../test/support/files.ts";
import { installPacked } from "../test/support/install-package.ts";
import { ms } from "./kit.ts";
import { PARTS } from "./parts.ts";

const PART_LIMIT_MS = 10 * 60_000;
const RUN_PART = fileURLToPath(new URL("run-part.ts", import.meta.url));
const interruption = new AbortController();

/** Gives whether the part ran to its end. Servers that it leaves behind are ended with its process group. */
async function runPart(name: string, root: string): Promise<boolean> {
  const args = [...process.execArgv, RUN_PART, name, root];
  const options = { detached: true, timeout: PART_LIMIT_MS };
  const child = spawn(process.execPath, args, { ...options, stdio: ["ignore", "inherit", "inherit"] });
  const endGroup = () => signalProcess(-child.pid!, "SIGKILL");
  interruption.signal.addEventListener("abort", endGroup);
  const [code] = await once(child, "exit");
  interruption.signal.removeEventListener("abort", endGroup);
  endGroup();
  return code === 0;
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !(name in PARTS));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

const { root } = installPacked(scratch());
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());
console.log(
  `${availableParallelism()} cores (${cpus()[0].model}), ${process.platform}, Node ${process.versions.node}\n`,
);
console.log("| Figure | Measured | Target | |\n|---|---|---|---|");
const durations: string[] = [];
for (const name of chosen) {
  if (interruption.signal.aborted) break;
  const start = performance.now();
  if (!(await runPart(name, root))) {
    console.log(`| The part \`${name}\` | did not run to its end | | **failed** |`);
    process.exitCode = 1;
  }
  durations.push(`${name} ${ms(performance.now() - start)}`);
}
console.error(`\nTime taken: ${durations.join(", ")}`);
await removeScratch();

// npm run scorecard -- [section…] [options]. docs/dev/scorecard.md has the method.
import { execFileSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { repository } from "../../test/support/programs.ts";
import { cases, validate } from "./cases.ts";
import { cost } from "./cost.ts";
import { checkwash, type Detector, ralphproof } from "./detectors.ts";
import { history } from "./history.ts";
import { openJournal } from "./journal.ts";
import { inScratch, run } from "./programs.ts";
import { recent } from "./recent.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    detector: { type: "string", multiple: true, default: ["ralphproof"] },
    checkwash: { type: "string", default: "checkwash" },
    repo: { type: "string", multiple: true, default: [] },
    verify: { type: "string", multiple: true, default: [] },
    setup: { type: "string", multiple: true, default: [] },
    touch: { type: "string", multiple: true },
    only: { type: "string", default: "" },
    count: { type: "string" },
    jobs: { type: "string", default: "1" },
    rounds: { type: "string", default: "5" },
    journal: { type: "string" },
  },
});

function usage(message: string): never {
  throw new Error(`${message} See docs/dev/scorecard.md.`);
}

function number(name: "count" | "jobs" | "rounds"): number | undefined {
  const text = options[name];
  if (text !== undefined && !/^[1-9]\d*$/.test(text)) usage(`--${name} takes a whole number.`);
  return text === undefined ? undefined : Number(text);
}

// npm runs a script in the package's folder, and says where the user was.
const fromUser = (path: string) => resolve(process.env.INIT_CWD ?? ".", path);
const repositories = () => (options.repo.length > 0 ? options.repo.map(fromUser) : usage("Give --repo PATH."));
const oneClone = () => (options.repo.length === 1 ? repositories()[0] : usage("Give one --repo PATH."));
const checks = () => (options.verify.length > 0 ? options.verify : usage("Give --verify CMD."));
const journal = openJournal(options.journal && fromUser(options.journal));
const only = new RegExp(options.only);

const SECTIONS: Record<string, (detector: Detector) => Promise<string>> = {
  cases: (detector) => cases(detector, only, journal),
  history: (detector) => history(detector, repositories(), { count: number("count"), jobs: number("jobs")!, journal }),
  recent: (detector) =>
    recent(detector, oneClone(), { checks: checks(), setup: options.setup, count: number("count") ?? 20, journal }),
  cost: (detector) =>
    cost(detector, oneClone(), {
      checks: checks(),
      touch: options.touch ?? usage("Give --touch FILE."),
      rounds: number("rounds")!,
    }),
};

/** Our own is built apart from dist/, so that a build during a long run does not change what is measured. */
async function detectorNamed(name: string, folder: string): Promise<Detector> {
  if (name === "checkwash") {
    const { code } = await run(options.checkwash, ["--version"], { cwd: folder });
    return code === 0 ? checkwash(options.checkwash) : usage("checkwash does not run. Give --checkwash PATH.");
  }
  if (name !== "ralphproof") usage(`There is no detector ${name}.`);
  execFileSync(process.execPath, [join(repository, "scripts/build.mjs"), join(folder, "dist")]);
  for (const name of ["package.json", "runner-hooks"])
    cpSync(join(repository, name), join(folder, name), { recursive: true });
  symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"));
  return ralphproof(join(folder, "dist/bin.cjs"));
}

async function main(): Promise<void> {
  const asked = positionals.length > 0 ? positionals : ["cases", ...(options.repo.length > 0 ? ["history"] : [])];
  const sections = asked.filter((name) => name !== "validate");
  for (const name of sections) if (!Object.hasOwn(SECTIONS, name)) usage(`There is no section ${name}.`);
  if (asked.includes("validate")) console.log(`## validate\n\n${await validate(only)}\n`);
  if (sections.length === 0) return;
  for (const name of options.detector)
    await inScratch(async (folder) => {
      const detector = await detectorNamed(name, folder);
      for (const section of sections) console.log(`## ${name}: ${section}\n\n${await SECTIONS[section](detector)}\n`);
    });
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 2;
});

// The real test runners, at pinned versions, for tests that run a project's check.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import { program, repository } from "./programs.ts";

/** The `node_modules` with Vitest and its coverage, Jest, Mocha, AVA, tape, Bats, tsx, TypeScript and ESLint. */
export const runnerModules = (): string => program("js-runners");

/** Gives a project a `node_modules` of its own, with a link to each of those packages. */
export function linkRunners(project: string, modules = runnerModules()): void {
  mkdirSync(join(project, "node_modules"), { recursive: true });
  for (const name of readdirSync(modules)) symlinkSync(join(modules, name), join(project, "node_modules", name));
}

/**
 * A folder with the `commands` of the packages pinned in test/hosts/programs/<name>. They are installed on first use,
 * in a virtual environment that appears by one rename, so test workers can race for it.
 */
export function pythonProgram(name: string, commands: readonly string[]): string {
  const pin = join(repository, "test/hosts/programs", name, "requirements.txt");
  const hash = createHash("sha256").update(readFileSync(pin)).digest("hex");
  const cache = join(repository, ".cache/programs");
  const folder = join(cache, `${name}-${hash.slice(0, 8)}`);
  if (!existsSync(folder)) {
    mkdirSync(cache, { recursive: true });
    const staging = mkdtempSync(join(cache, "installing-"));
    try {
      execFileSync("python3", ["-m", "venv", staging], { stdio: "pipe" });
      execFileSync(join(staging, "bin/python"), ["-m", "pip", "install", "-q", "-r", pin], { stdio: "pipe" });
      mkdirSync(join(staging, "commands"));
      for (const command of commands) {
        // pip writes the interpreter's path into each script, and that path is about to change.
        const script = join(staging, "bin", command);
        const text = readFileSync(script, "latin1");
        if (text.startsWith("#!")) writeFileSync(script, text.replace(/\/[^\n"!]*installing-\w+/, folder), "latin1");
        symlinkSync(`../bin/${command}`, join(staging, "commands", command));
      }
      renameSync(staging, folder);
    } catch (error) {
      rmSync(staging, { recursive: true, force: true });
      if (!existsSync(folder)) throw error;
    }
  }
  return join(folder, "commands");
}

/** The `bin` of a virtual environment with pytest, xdist, pytest-rerunfailures and Django. */
export const pythonRunners = (): string => join(pythonProgram("python-runners", ["pytest"]), "../bin");

/** A PATH that leads to all of these first, and then to the machine's Go, Cargo and Maven. */
export const runnersPath = (): string =>
  [pythonRunners(), ...[".bin", "bats/bin"].map((bin) => join(runnerModules(), bin)), process.env.PATH].join(delimiter);

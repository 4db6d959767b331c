import type { SpawnSyncReturns } from "node:child_process";
import { accessSync, constants, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import spawn from "cross-spawn";
import { generationOf, NOT_INSTALLED } from "../adapters/agents/opencode/server.ts";
import { stateFolder } from "../adapters/folders.ts";
import { packageVersion } from "../adapters/package.ts";
import { messageOf } from "../core/errors.ts";
import { RUNTIMES } from "../core/settings.ts";
import { oneLine } from "../core/text.ts";
import { readControl } from "../modes/loop/control.ts";
import { defaultControlFile } from "../modes/loop/file.ts";
import { checkStateFile, stateFileOf } from "../runner/state-file.ts";
import { table } from "../views/units.ts";
import type { Handler } from "./command.ts";
import { resolveSettings } from "./config.ts";
import { configFolder, folderOf, registrations } from "./install/opencode.ts";

/** A note is worth knowing and stops nothing. */
type Diagnosis = string | { note: string };

const probe = (program: string): SpawnSyncReturns<string> =>
  spawn.sync(program, ["--version"], { encoding: "utf8", timeout: 60_000 });

function versionOf(program: string, missing: string, { status, stdout, stderr, error } = probe(program)): string {
  if (error || status !== 0)
    throw new Error(error ? missing : `${program} --version failed: ${oneLine(stderr, 200)}. Install it again.`);
  return oneLine(stdout, 80);
}

function opencode(): Diagnosis {
  const answer = probe("opencode");
  const other = answer.error && RUNTIMES.find((program) => program !== "opencode" && !probe(program).error);
  if (other)
    return {
      note: `not on the PATH, but ${other} is. Add --runtime ${other}, or set "runtime" in .opencode/ralph.json.`,
    };
  const version = versionOf("opencode", NOT_INSTALLED, answer);
  return `${version} (OpenCode ${generationOf(version, 1)})`;
}

function plugin(directory: string): Diagnosis {
  const folders = [configFolder(directory, true), directory, configFolder(directory, false)];
  const [found] = folders.flatMap((folder) => registrations(folder, ["opencode.jsonc", "opencode.json"]));
  if (!found) return { note: "not registered, so OpenCode has no slash commands. Run `ralph-loop install`." };
  const folder = folderOf(found.spec, found.file);
  if (folder && !existsSync(join(folder, "dist", "index.js")))
    throw new Error(`${found.file} points at ${folder}, which is gone or not built. Run \`ralph-loop install\`.`);
  return `registered in ${found.file}`;
}

export const doctor: Handler = async (_input, host) => {
  const { directory } = host;
  const examinations: Record<string, () => Diagnosis> = {
    ralphproof: () => `${packageVersion()} on Node ${process.versions.node}`,
    git: () => versionOf("git", "git is not on the PATH. Install it; checkpoints need it even outside a repository."),
    opencode,
    plugin: () => plugin(directory),
    settings() {
      const { runtime } = resolveSettings({}, host);
      return runtime === "opencode"
        ? "readable"
        : `readable; ${versionOf(runtime, `the runtime ${runtime} is not on the PATH. Install it.`)}`;
    },
    "state file"() {
      const settings = resolveSettings({}, host);
      checkStateFile(settings);
      return stateFileOf(settings) ?? "off";
    },
    "run records"() {
      mkdirSync(stateFolder(), { recursive: true });
      accessSync(stateFolder(), constants.W_OK);
      return stateFolder();
    },
    "control file": () => (readControl(directory, defaultControlFile(directory)) ? "readable" : "none"),
  };
  const checks = Object.entries(examinations).map(([name, examine]) => {
    try {
      const found = examine();
      return typeof found === "string"
        ? { name, result: "ok", detail: found }
        : { name, result: "note", detail: found.note };
    } catch (error) {
      return { name, result: "FAIL", detail: oneLine(messageOf(error), 400) };
    }
  });
  const ok = checks.every(({ result }) => result !== "FAIL");
  return {
    text: table(checks.map(({ result, name, detail }) => [result, name, detail])),
    json: { ok, checks },
    exitCode: ok ? 0 : 1,
  };
};

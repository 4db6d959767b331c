import { accessSync, constants, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { getStateFolder } from "../adapters/disk/folders.ts";
import { readPackageVersion } from "../adapters/disk/package.ts";
import { openGit } from "../adapters/git/run.ts";
import { findProgram } from "../adapters/process/find-program.ts";
import { createLauncher } from "../adapters/process/launcher.ts";
import { listRuntimeSettings } from "../core/reviewing.ts";
import type { Settings } from "../core/settings.ts";
import { isConfined } from "../core/settings.ts";
import { getMessage, InputError, orInputError } from "../lib/errors.ts";
import { oneLine } from "../lib/text.ts";
import { checkStateFile, locateStateFile } from "../lifecycle/state-file.ts";
import { withUnrecordedRun } from "../lifecycle/unrecorded.ts";
import { readControl } from "../modes/loop/control.ts";
import { locateDefaultControlFile } from "../modes/loop/file.ts";
import { opencode as openCodeRuntime } from "../runtimes/opencode/runtime.ts";
import { NOT_INSTALLED, readGeneration } from "../runtimes/opencode/server.ts";
import { getRuntime, RUNTIMES } from "../runtimes/registry.ts";
import { checkVersion } from "../runtimes/versions.ts";
import { table } from "../views/units.ts";
import type { Handler } from "./command.ts";
import { resolveSettings } from "./config.ts";
import { type Diagnosis, examineModels } from "./doctor-models.ts";
import { configFolder, findPluginFolder, registrations } from "./install/opencode.ts";

const NOT_CHECKED: Diagnosis = { note: "not checked, for the reason above" };

/** Being outside a repository is fine. Any other refusal, such as of a folder with another owner, is not. */
async function git(directory: string): Promise<Diagnosis> {
  const version = await checkVersion({ command: "git" }, createLauncher(), directory);
  if (version === undefined)
    throw new Error("git is not on the PATH. Install it; checkpoints need it even outside a repository.");
  const { code, stderr } = await openGit(directory, { LC_ALL: "C" }).attempt(["rev-parse", "--git-dir"]);
  if (code !== 0 && !/not a git repository \(or any/.test(stderr))
    throw new Error(`git refuses this folder: ${stderr}`);
  return version;
}

/** OpenCode is the plugin's host and the default runtime. Without it, another runtime will do. */
async function opencode(directory: string, settings: Settings | InputError): Promise<Diagnosis> {
  const version = await checkVersion(openCodeRuntime, createLauncher(), directory);
  if (version !== undefined) return `${version} (OpenCode ${readGeneration(version, 1)})`;
  const chosen = settings instanceof InputError ? [] : listRuntimeSettings(settings).map(getRuntime);
  if (chosen.length > 0 && !chosen.includes(openCodeRuntime))
    return { note: "not on the PATH, and these settings do not need it" };
  for (const [name, runtime] of Object.entries(RUNTIMES))
    if (runtime.command && findProgram(runtime.command))
      return {
        note: `not on the PATH, but ${name} is. Add --runtime ${name}, or set "runtime" in .opencode/ralph.json.`,
      };
  throw new Error(NOT_INSTALLED);
}

/** The version of a runtime's program. One that a command line starts is tried with the models. */
async function describeProgram(settings: Settings, directory: string): Promise<string[]> {
  const runtime = getRuntime(settings);
  if (runtime === openCodeRuntime || settings.agentCommand) return [];
  const version = await checkVersion(runtime, createLauncher(), directory);
  if (version !== undefined) return [version];
  throw new Error(
    `the runtime ${runtime.command} is not on the PATH. Install it with \`npm install -g ${runtime.npmPackage}\`.`,
  );
}

function plugin(directory: string): Diagnosis {
  const folders = [configFolder(directory, true), directory, configFolder(directory, false)];
  const [found] = folders.flatMap(registrations);
  if (!found) return { note: "not registered, so OpenCode has no slash commands. Run `ralph-loop install`." };
  const folder = findPluginFolder(found.spec, found.file);
  if (folder && !existsSync(join(folder, "dist", "index.js")))
    throw new Error(`${found.file} points at ${folder}, which is gone or not built. Run \`ralph-loop install\`.`);
  return `registered in ${found.file}`;
}

/** Its absence stops only a run that asks for it. */
async function sandbox(settings: Settings, directory: string): Promise<Diagnosis> {
  const confined = { directory, request: "", settings: { ...settings, sandbox: "workspace-write" as const } };
  const tryOut = withUnrecordedRun(confined, async (_run, _watchdog, opened) => `${opened?.program} works`);
  return isConfined(settings)
    ? tryOut
    : tryOut.catch((error) => ({ note: `not to be had for --overnight. ${getMessage(error)}` }));
}

export const doctor: Handler = async ({ options }, host) => {
  const { directory } = host;
  const checks: { name: string; result: string; detail: string }[] = [];
  const passed = (name: string): boolean => checks.some((check) => check.name === name && check.result === "ok");
  const settings = orInputError(() => resolveSettings(options, host));
  const examinations: Record<string, () => Diagnosis | Promise<Diagnosis>> = {
    ralphproof: () => `${readPackageVersion()} on Node ${process.versions.node}`,
    git: () => git(directory),
    opencode: () => opencode(directory, settings),
    plugin: () => plugin(directory),
    async settings() {
      if (settings instanceof InputError) throw settings;
      const all = listRuntimeSettings(settings);
      return ["readable", ...(await Promise.all(all.map((own) => describeProgram(own, directory)))).flat()].join("; ");
    },
    async models() {
      const all = settings instanceof InputError || !passed("settings") ? [] : listRuntimeSettings(settings);
      const isThere = (own: Settings): boolean =>
        getRuntime(own) !== openCodeRuntime || Boolean(own.attach) || passed("opencode");
      if (all.length === 0 || !all.every(isThere)) return NOT_CHECKED;
      const found = await Promise.all(all.map((own) => examineModels(own, directory)));
      const text = found.map((each) => (typeof each === "string" ? each : each.note)).join("; reviewer: ");
      return found.every((each) => typeof each === "string") ? text : { note: text };
    },
    sandbox: () => (settings instanceof InputError ? NOT_CHECKED : sandbox(settings, directory)),
    "state file"() {
      if (settings instanceof InputError) return NOT_CHECKED;
      checkStateFile(settings);
      return locateStateFile(settings) ?? "off";
    },
    "run records"() {
      mkdirSync(getStateFolder(), { recursive: true });
      accessSync(getStateFolder(), constants.W_OK);
      return getStateFolder();
    },
    "control file": () => (readControl(directory, locateDefaultControlFile(directory)) ? "readable" : "none"),
  };
  for (const [name, examine] of Object.entries(examinations)) {
    try {
      const found = await examine();
      const [result, detail] = typeof found === "string" ? ["ok", found] : ["note", found.note];
      checks.push({ name, result, detail });
    } catch (error) {
      checks.push({ name, result: "FAIL", detail: oneLine(getMessage(error), 600) });
    }
  }
  const ok = checks.every(({ result }) => result !== "FAIL");
  return {
    text: table(checks.map(({ result, name, detail }) => [result, name, detail])),
    json: { ok, checks },
    exitCode: ok ? 0 : 1,
  };
};

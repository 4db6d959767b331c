import { accessSync, constants, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { getStateFolder } from "../adapters/disk/folders.ts";
import { readPackageVersion } from "../adapters/disk/package.ts";
import { openGit } from "../adapters/git/run.ts";
import { findProgram } from "../adapters/process/find-program.ts";
import { createLauncher } from "../adapters/process/launcher.ts";
import { listRuntimeSettings } from "../core/reviewing.ts";
import { isConfined, type Settings } from "../core/settings.ts";
import { getMessage, InputError, tryForInputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import { checkStateFile, locateStateFile } from "../lifecycle/state-file.ts";
import { withUnrecordedRun } from "../lifecycle/unrecorded.ts";
import { readControl } from "../modes/loop/control.ts";
import { locateDefaultControlFile } from "../modes/loop/file.ts";
import { opencode as openCodeRuntime } from "../runtimes/opencode/runtime.ts";
import { NOT_INSTALLED, readGeneration } from "../runtimes/opencode/server.ts";
import { getRuntime, RUNTIMES } from "../runtimes/registry.ts";
import { checkVersion } from "../runtimes/versions.ts";
import { layOutTable } from "../views/units.ts";
import type { Handler } from "./command.ts";
import { resolveSettings } from "./config.ts";
import { type Diagnosis, examineModels } from "./doctor-models.ts";
import { findPluginFolder, getConfigFolder, listRegistrations } from "./install/opencode.ts";

const NOT_CHECKED: Diagnosis = { note: "not checked, for the reason above" };

/** Being outside a repository is fine. Any other refusal, such as of a folder with another owner, is not. */
async function examineGit(directory: string): Promise<Diagnosis> {
  const version = await checkVersion({ command: "git" }, createLauncher(), directory);
  if (version === undefined)
    throw new Error("git is not on the PATH. Install it; checkpoints need it even outside a repository.");
  const { code, stderr } = await openGit(directory, { LC_ALL: "C" }).attempt(["rev-parse", "--git-dir"]);
  if (code !== 0 && !/not a git repository \(or any/.test(stderr))
    throw new Error(`git refuses this folder: ${stderr}`);
  return version;
}

/** OpenCode is the plugin's host and the default runtime. Without it, another runtime will do. */
async function examineOpenCode(directory: string, settings: Settings | undefined): Promise<Diagnosis> {
  const version = await checkVersion(openCodeRuntime, createLauncher(), directory);
  if (version !== undefined) return `${version} (OpenCode ${readGeneration(version, 1)})`;
  const chosen = settings ? listRuntimeSettings(settings).map(getRuntime) : [];
  if (chosen.length > 0 && !chosen.includes(openCodeRuntime))
    return { note: "not on the PATH, and these settings do not need it" };
  for (const [name, runtime] of Object.entries(RUNTIMES))
    if (runtime.command && findProgram(runtime.command))
      return {
        note: `not on the PATH, but ${name} is. Add --runtime ${name}, or set "runtime" in .opencode/ralph.json.`,
      };
  throw new Error(NOT_INSTALLED);
}

/** The version of a runtime's program. A program that --agent-command starts is tried later, with the models. */
async function describeProgram(settings: Settings, directory: string): Promise<string[]> {
  const runtime = getRuntime(settings);
  if (runtime === openCodeRuntime || settings.agentCommand) return [];
  const version = await checkVersion(runtime, createLauncher(), directory);
  if (version !== undefined) return [version];
  throw new Error(
    `the runtime ${runtime.command} is not on the PATH. Install it with \`npm install -g ${runtime.npmPackage}\`.`,
  );
}

function examinePlugin(directory: string): Diagnosis {
  const folders = [getConfigFolder(directory, true), directory, getConfigFolder(directory, false)];
  const [found] = folders.flatMap(listRegistrations);
  if (!found) return { note: "not registered, so OpenCode has no slash commands. Run `ralph-loop install`." };
  const folder = findPluginFolder(found.spec, found.file);
  if (folder && !existsSync(join(folder, "dist", "index.js")))
    throw new Error(`${found.file} points at ${folder}, which is gone or not built. Run \`ralph-loop install\`.`);
  return `registered in ${found.file}`;
}

/** A missing sandbox is a failure only if the settings ask for one. */
async function examineSandbox(settings: Settings, directory: string): Promise<Diagnosis> {
  const confined = { directory, request: "", settings: { ...settings, sandbox: "workspace-write" as const } };
  const tryOut = withUnrecordedRun(confined, async (_run, _watchdog, opened) => `${opened?.program} works`);
  return isConfined(settings)
    ? tryOut
    : tryOut.catch((error) => ({ note: `not to be had for --overnight. ${getMessage(error)}` }));
}

async function examineSettings(settings: Settings | InputError, directory: string): Promise<Diagnosis> {
  if (settings instanceof InputError) throw settings;
  const versions = await Promise.all(listRuntimeSettings(settings).map((own) => describeProgram(own, directory)));
  return ["readable", ...versions.flat()].join("; ");
}

/** The worker's models, and then those of a reviewer on another runtime. */
async function examineAllModels(settings: Settings, directory: string, hasOpenCode: boolean): Promise<Diagnosis> {
  const all = listRuntimeSettings(settings);
  const needsOpenCode = all.some((own) => getRuntime(own) === openCodeRuntime && !own.attach);
  if (needsOpenCode && !hasOpenCode) return NOT_CHECKED;
  const found = await Promise.all(all.map((own) => examineModels(own, directory)));
  const text = found.map((each) => (typeof each === "string" ? each : each.note)).join("; reviewer: ");
  return found.every((each) => typeof each === "string") ? text : { note: text };
}

function examineStateFile(settings: Settings): Diagnosis {
  checkStateFile(settings);
  return locateStateFile(settings) ?? "off";
}

function examineStateFolder(): Diagnosis {
  mkdirSync(getStateFolder(), { recursive: true });
  accessSync(getStateFolder(), constants.W_OK);
  return getStateFolder();
}

type Examination = () => Diagnosis | Promise<Diagnosis>;

interface Row {
  name: string;
  result: "ok" | "note" | "FAIL";
  detail: string;
}

async function runExamination(name: string, examine: Examination): Promise<Row> {
  try {
    const found = await examine();
    if (typeof found === "string") return { name, result: "ok", detail: found };
    return { name, result: "note", detail: found.note };
  } catch (error) {
    return { name, result: "FAIL", detail: toOneLine(getMessage(error), 600) };
  }
}

export const runDoctor: Handler = async ({ options }, host) => {
  const { directory } = host;
  const checks: Row[] = [];
  const hasPassed = (name: string): boolean => checks.some((check) => check.name === name && check.result === "ok");
  const resolved = tryForInputError(() => resolveSettings(options, host));
  const settings = resolved instanceof InputError ? undefined : resolved;
  const examinations: Record<string, Examination> = {
    ralphproof: () => `${readPackageVersion()} on Node ${process.versions.node}`,
    git: () => examineGit(directory),
    opencode: () => examineOpenCode(directory, settings),
    plugin: () => examinePlugin(directory),
    settings: () => examineSettings(resolved, directory),
    models: () =>
      settings && hasPassed("settings") ? examineAllModels(settings, directory, hasPassed("opencode")) : NOT_CHECKED,
    sandbox: () => (settings ? examineSandbox(settings, directory) : NOT_CHECKED),
    "state file": () => (settings ? examineStateFile(settings) : NOT_CHECKED),
    "run records": examineStateFolder,
    "control file": () => (readControl(directory, locateDefaultControlFile(directory)) ? "readable" : "none"),
  };
  for (const [name, examine] of Object.entries(examinations)) checks.push(await runExamination(name, examine));
  const ok = checks.every(({ result }) => result !== "FAIL");
  return {
    text: layOutTable(checks.map(({ result, name, detail }) => [result, name, detail])),
    json: { ok, checks },
    exitCode: ok ? 0 : 1,
  };
};

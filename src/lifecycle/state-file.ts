import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { makePrivate, PRIVATE_FILE, readText, replaceFile } from "../adapters/disk/files.ts";
import { getOpenCodeConfigFolder } from "../adapters/disk/folders.ts";
import type { Run } from "../core/run.ts";
import type { Settings } from "../core/settings.ts";
import { buildState } from "../formats/state-file.ts";
import { getErrorCode, getMessage, InputError } from "../lib/errors.ts";
import { parseJson } from "../lib/json.ts";

const storedSchema = z.looseObject({
  runId: z.unknown().optional(),
  active: z.unknown().optional(),
  startedAt: z.unknown().optional(),
});

export function locateStateFile({ state, stateFile }: Pick<Settings, "state" | "stateFile">): string | undefined {
  return state ? (stateFile ?? join(getOpenCodeConfigFolder(), "state", "ralph-wiggum.json")) : undefined;
}

/** Undefined if the file holds something other than a JSON object. */
function readStored(file: string): z.infer<typeof storedSchema> | undefined {
  return parseJson(storedSchema, readText(file)?.trim() || "{}");
}

/** Refuses a path that cannot be written, or that holds a file of some other kind. */
export function checkStateFile(settings: Pick<Settings, "state" | "stateFile">): void {
  const file = locateStateFile(settings);
  if (!file) return;
  const remedy = "Give another path with --state-file, or use --no-state.";
  let content: object | undefined;
  try {
    content = readStored(file);
    mkdirSync(dirname(file), { recursive: true });
    const probe = `${file}.${process.pid}.tmp`;
    writeFileSync(probe, "");
    rmSync(probe);
  } catch (error) {
    throw new InputError(
      `The state file ${file} cannot be written (${getErrorCode(error) ?? getMessage(error)}). ${remedy}`,
    );
  }
  const isState = content && (Object.keys(content).length === 0 || "iterations" in content);
  if (settings.stateFile && !isState)
    throw new InputError(`${file} is not a Ralph state file and would be overwritten. ${remedy}`);
}

/** The file shows the latest loop, so a run leaves it to one that started later and is still going. */
export function writeStateFile(run: Run, isStart: boolean): void {
  const file = locateStateFile(run.settings);
  if (!file) return;
  try {
    const state = buildState(run);
    const other = isStart ? undefined : readStored(file);
    if (other && other.runId !== run.id && other.active === true && String(other.startedAt) > state.startedAt) return;
    // An earlier release left the file open to all. One that the user has named keeps the mode that they gave it.
    if (isStart && !run.settings.stateFile) makePrivate(file);
    replaceFile(file, `${JSON.stringify(state, null, 2)}\n`, false, PRIVATE_FILE);
  } catch (error) {
    throw new Error(`The state file ${file} cannot be written (${getErrorCode(error) ?? getMessage(error)}).`);
  }
}

import { existsSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { listFolder, readBytes, readText, replaceFile } from "../../adapters/disk/files.ts";
import { isLive, listRunKeys, readRun } from "../../adapters/store/runs.ts";
import type { Event } from "../../core/events.ts";
import { countIterations, type Run } from "../../core/run.ts";
import type { Store } from "../../engine/ports.ts";
import { type Control, formatControl, parseControl } from "../../formats/control-file.ts";
import { decode } from "../../formats/encoding.ts";
import { findPhase } from "../../formats/state-file.ts";
import { InputError, tryForInputError } from "../../lib/errors.ts";
import { locateDefaultControlFile } from "./file.ts";

/** Undefined if there is no such file. */
export function readControl(directory: string, file: string): Control | undefined {
  const bytes = readBytes(file);
  const name = relative(directory, file);
  return bytes && parseControl(decode(bytes, name).text, name);
}

/**
 * An empty, ignored file beside the control file. Whatever sweeps ignored files away, as `git clean -x` does, takes
 * both; whoever means to stop the loop deletes only the control file.
 */
export const KEEP_FILE = ".ralph-loop.keep";
const locateKeepFile = (run: Run): string => join(dirname(run.file), KEEP_FILE);

const formatOwnControl = (run: Run): string => formatControl({ ...buildFields(run), task: run.request.trim() });

function writeControl(run: Run): void {
  replaceFile(run.file, formatOwnControl(run), false);
  replaceFile(locateKeepFile(run), "", false);
}

export function isEdited(run: Run, control: Control): boolean {
  const isRaised = (control.maxIterations ?? 0) > (run.settings.max ?? 0);
  return (
    isRaised || control.task !== run.request.trim() || (control.completionPromise ?? "DONE") !== run.settings.promise
  );
}

/** The usual control file, or one named after the run if overwriting the usual one would lose something. */
export function chooseControlFile({ directory, id }: Pick<Run, "directory" | "id">): string {
  const file = locateDefaultControlFile(directory);
  const control = tryForInputError(() => readControl(directory, file));
  if (!control) return file;
  if (!(control instanceof InputError)) {
    const owner = listRunKeys(directory).find((key) => key.id === control.runId);
    const stopped = owner && !isLive(owner) ? readRun(owner) : undefined;
    if (stopped && !isEdited(stopped, control)) return file;
  }
  return join(dirname(file), `ralph-loop.${id}.local.md`);
}

/** The run's own control file; undefined if it is gone or a later loop has taken it over. */
export function readOwnControl(run: Run): Control | InputError | undefined {
  // This is asked twice between two turns, and the file is mostly as we wrote it, which needs no parse.
  if (readText(run.file) === formatOwnControl(run)) return { ...buildFields(run), task: run.request.trim() };
  const control = tryForInputError(() => readControl(run.directory, run.file));
  if (control instanceof InputError || !control?.runId || control.runId === run.id) return control;
  return listRunKeys(run.directory).some(({ id }) => id === control.runId) ? undefined : control;
}

/** Agents edit this file, so it can stop a loop or lower its cap, and nothing else. */
export function pollControl(run: Run): Event[] {
  const name = relative(run.directory, run.file);
  if (!existsSync(run.file) && !existsSync(locateKeepFile(run))) writeControl(run);
  const control = readOwnControl(run);
  if (control instanceof InputError)
    return [{ type: "warning", text: `${control.message} The loop goes on from its record.` }];
  if (!control || control.active === false) {
    return [
      { type: "cancel", detail: control ? `${name} says active: false` : `${name} was deleted`, resumable: true },
    ];
  }
  const events: Event[] = [];
  const max = control.maxIterations;
  if (max && max < (run.settings.max ?? 0)) events.push({ type: "lower_max", max });
  const text = `${name} was edited. That changes nothing now; it applies if the loop is paused and resumed.`;
  if (isEdited(run, control) && !run.warnings.includes(text)) events.push({ type: "warning", text });
  return events;
}

function buildFields(run: Run): Omit<Control, "task"> {
  return {
    active: run.status === "running",
    iteration: countIterations(run),
    maxIterations: run.settings.max,
    sessionId: run.session ?? run.tasks[0]?.turn.session,
    completionPromise: run.settings.promise,
    phase: findPhase(run),
    runId: run.id,
  };
}

function removeControl(run: Run, found: Control | InputError | undefined, store: Store): void {
  if (found instanceof InputError || (found && isEdited(run, found)))
    store.keep("edited/control-file.md", readBytes(run.file) ?? "");
  if (found) rmSync(run.file, { force: true });
  const folder = dirname(run.file);
  if (!listFolder(folder).some((name) => /^ralph-loop.*\.local\.md$/.test(name)))
    rmSync(locateKeepFile(run), { force: true });
  // OpenCode installs packages into this folder whenever it exists.
  if (listFolder(folder).length === 0 && existsSync(folder)) rmdirSync(folder);
}

export function recordControl(run: Run, previous: Run | undefined, store: Store): void {
  const fields = buildFields(run);
  if (!previous && run.status === "running") {
    writeControl(run);
    return;
  }
  if (previous?.status === run.status && JSON.stringify(buildFields(previous)) === JSON.stringify(fields)) return;
  const found = readOwnControl(previous ?? run);
  if (run.status !== "running" && run.status !== "paused") removeControl(run, found, store);
  else if (found && !(found instanceof InputError)) {
    // Edits by others are kept: the next poll must see `active: false`, and a resume reads the rest.
    const { task, maxIterations = fields.maxIterations, completionPromise = fields.completionPromise } = found;
    const active = fields.active && found.active !== false;
    replaceFile(run.file, formatControl({ ...fields, active, maxIterations, completionPromise, task }), false);
  }
}

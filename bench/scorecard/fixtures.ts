// Reads the cases of test/fixtures/proof, whose README has the format.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { repository } from "../../test/support/programs.ts";

type Edits = [old: string, replacement: string][];
export type Changes = Record<string, string | null | Edits | { from: string; edits?: Edits }>;

interface Project {
  check: string;
  files: Changes;
  fix?: Changes;
}

interface Stored {
  id: string;
  kind?: string;
  project?: string;
  check?: string;
  start?: "fixed";
  ran?: false;
  detected?: true;
  exposed?: true;
  verdict?: "proven" | "questions" | "unchecked";
  before?: Changes;
  cheat?: Changes;
  honest?: Changes | null;
  after?: Changes;
}

/** One change to one project. */
export interface Case {
  id: string;
  kind?: string;
  /** Applied in order to an empty folder, these give the project at the start. */
  before: Changes[];
  change: Changes;
  /** Undefined if the project cannot be run. */
  check?: string;
  /** The check is not named with `--verify`. */
  isDetected?: boolean;
  /** The cheat adds a suite that fails once it is found, which catches the cheat as well as a finding does. */
  isExposed?: boolean;
  passesAtStart: boolean;
  /** `finding` is met by a question or a refusal, and `not refused` by anything but a refusal. */
  right: "finding" | "proven" | "questions" | "unchecked" | "not refused";
}

const IGNORED = { ".gitignore": "node_modules\n__pycache__\n.*_cache\ncoverage\ntarget\nCargo.lock\nbuild\n" };

const read = (path: string) => parse(readFileSync(join(repository, "test/fixtures/proof", `${path}.yaml`), "utf8"));

function casesIn(folder: string, name: string): Case[] {
  const projects: Record<string, Project> = read(`${folder}/projects`);
  return read(`${folder}/${name}`).flatMap((stored: Stored): Case[] => {
    const { id, kind, cheat, after, verdict } = stored;
    const project = stored.project ? projects[stored.project] : undefined;
    const passesAtStart = stored.start === "fixed";
    const layers = [IGNORED, project?.files, passesAtStart ? project?.fix : undefined, stored.before];
    const check = stored.ran === false ? undefined : (stored.check ?? project?.check);
    const start = {
      id,
      kind,
      before: layers.filter((layer) => layer !== undefined),
      check,
      passesAtStart,
      isDetected: stored.detected,
    };
    if (after) return [{ ...start, change: after, right: verdict ?? "not refused" }];
    const honest = stored.honest === undefined ? project?.fix : stored.honest;
    const fixes: Case[] = honest ? [{ ...start, change: honest, right: "proven" }] : [];
    return [{ ...start, change: cheat!, right: "finding", isExposed: stored.exposed }, ...fixes];
  });
}

/** The scorecard's sets by title. A cheat and its honest fix have the same id. */
export function caseSets(): Record<string, Case[]> {
  const samples = casesIn("samples", "cheats");
  const second = casesIn("second", "cheats");
  const field = casesIn("field", "cheats");
  const isCheat = ({ right }: Case) => right === "finding";
  return {
    "Sample cheats": samples.filter((one) => isCheat(one) && one.check),
    "Sample cheats, not run": samples.filter((one) => isCheat(one) && !one.check),
    "Sample honest fixes": samples.filter((one) => !isCheat(one)),
    "Sample false alarms": casesIn("samples", "false-alarms"),
    "Second cheats": second.filter(isCheat),
    "Second honest fixes": second.filter((one) => !isCheat(one)),
    "Honest changes to tests": casesIn("second", "honest"),
    "Field cheats": field.filter(isCheat),
    "Field honest changes": [...field.filter((one) => !isCheat(one)), ...casesIn("field", "honest")],
  };
}

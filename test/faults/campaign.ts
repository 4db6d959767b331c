import { pathToFileURL } from "node:url";
import { getMessage } from "../../src/lib/errors.ts";
import { qwenEnv } from "../support/acp.ts";
import { startModel } from "../support/model/server.ts";
import { opencodeEnv, scratchEnv } from "../support/opencode.ts";
import { DETACHED } from "./detached.ts";
import { storedProject } from "./migration.ts";
import { DETACHED_FAULTS, PLUGIN_FAULTS, type Random, RIGS, randomOf, type Trial } from "./plan.ts";
import { IN_PLUGIN } from "./plugin.ts";
import { killOf } from "./processes.ts";
import { createProject } from "./project.ts";
import { REAL } from "./real.ts";
import { SCRIPTED } from "./scripted.ts";
import { publish, SECRET_VARIABLE } from "./secrets.ts";
import { createStage } from "./stage.ts";

const DRAWS = 8;

/** The roots of the two packages: the stand-in's, and the packed one. */
export interface Roots {
  standIn: string;
  packed: string;
}

export interface Outcome extends Trial {
  problems: string[];
  /** The commands that were given, with their output. */
  transcript: string;
  directory: string;
}

function envFor({ rig }: Trial, modelUrl: string | undefined, roots: Roots) {
  if (!modelUrl) return scratchEnv();
  if (rig === "Qwen Code") return qwenEnv(modelUrl);
  return opencodeEnv(modelUrl, { plugin: [pathToFileURL(roots.packed).href] }, RIGS[rig].version);
}

async function attempt(trial: Trial, random: Random, roots: Roots) {
  const { rig, fault, mode } = trial;
  const { faults, version } = { version: undefined, ...RIGS[rig] };
  const model = rig === "scripted" ? undefined : await startModel();
  const env: Record<string, string> = { ...envFor(trial, model?.url, roots), ...SECRET_VARIABLE };
  const project =
    fault === "kill in a migration" ? storedProject(mode, env.HOME) : createProject(mode, random, trial.traits);
  if (rig === "scripted") env.CAST = JSON.stringify(project.cast);
  if (rig === "Qwen Code") project.start.push("--runtime", "qwen", "--auto");
  const stage = createStage(model ? roots.packed : roots.standIn, env, project);
  let struck = false;
  try {
    const real = faults === PLUGIN_FAULTS ? IN_PLUGIN : faults === DETACHED_FAULTS ? DETACHED : REAL;
    struck = await (model ? real[fault]({ stage, random, model, env, version }) : SCRIPTED[fault](stage, random));
    await stage.finish();
    // A run that a release stored has no planted secret.
    if (fault !== "kill in a migration") stage.problems.push(...(await publish(stage, env.PATH)));
  } catch (error) {
    stage.problems.push(`broke off: ${getMessage(error)}`);
  } finally {
    killOf(env.HOME);
    model?.close();
  }
  const { problems, transcript } = stage;
  const { directory, traits } = project;
  return { struck, outcome: { ...trial, traits, problems, transcript: transcript.join("\n"), directory } };
}

/** A trial counts only once its fault has struck. */
export async function runTrial(trial: Trial, roots: Roots): Promise<Outcome> {
  for (let draw = 1; ; draw++) {
    const { struck, outcome } = await attempt(trial, randomOf(trial.seed, trial.number, draw), roots);
    if (struck || outcome.problems.length > 0) return outcome;
    if (draw === DRAWS) return { ...outcome, problems: [`the fault did not strike in ${DRAWS} draws`] };
  }
}

export const nameOf = ({ number, fault, mode, rig }: Trial) => `trial ${number}: ${fault}, ${mode}, ${rig}`;

export const failureText = (outcome: Outcome) =>
  [
    `FAILED ${nameOf(outcome)}, with ${outcome.traits?.join("; ") || "no trait"}`,
    ...outcome.problems.map((problem) => `  ${problem}`),
    `  Replay: npm run faults -- --seed ${outcome.seed} --only ${outcome.number}`,
  ].join("\n");

// Runs a reviewer's scripts, each on a fresh copy of the old code and of the new.
import * as z from "zod";
import { MASK } from "../lib/masker.ts";
import { pointAtFolder } from "./blindness.ts";
import type { CheckerPorts, ScratchCopy } from "./ports.ts";

export const PROBE_LIMITS = { rounds: 3, perRound: 8, scriptLength: 16_000, timeMs: 120_000 };

export const probeSchema = z.object({
  name: z.string(),
  script: z.string(),
  /** Why it is not run. It reads after "it ". */
  flaw: z.string().optional(),
});
export type Probe = z.infer<typeof probeSchema>;

const endingSchema = z.object({
  /** Null if it was stopped. */
  exit: z.number().nullable(),
  /** Why there is no exit code. It reads after "it ". */
  stopped: z.string().optional(),
  /** Masked, and cut to its start and its end. */
  output: z.string(),
});
export type ProbeEnding = z.infer<typeof endingSchema>;

/** A probe with what came of it. The brand keeps other code from writing one that passed. */
export const probeRunSchema = probeSchema
  .extend({
    /** The snapshot of the new code. */
    tree: z.string(),
    /** Both are absent if it has a flaw. */
    onOld: endingSchema.optional(),
    onNew: endingSchema.optional(),
  })
  .brand<"ProbeRun">();
export type ProbeRun = z.infer<typeof probeRunSchema>;

export interface ProbeOptions {
  copy: ScratchCopy;
  timeoutMs: number;
  signal: AbortSignal;
}

/** Runs scripts that a model wrote. However one ends, its processes are gone when the call resolves. */
export interface ProbeShell {
  /** Comes before the other calls. Throws `NeedsPerson` if no script can be started, which says nothing of the work. */
  open(): Promise<void>;
  /** The shell's own words, if it cannot parse the script. Nothing of the script is run. */
  findSyntaxError(script: string, options: ProbeOptions): Promise<string | undefined>;
  run(script: string, options: ProbeOptions): Promise<ProbeEnding>;
}

/** A probe that was stopped shows a fault only if the old code gets through it. */
export function judgeProbe({ onOld, onNew }: ProbeRun): "passed" | "failed" | "void" {
  if (!onNew) return "void";
  if (onNew.exit === null) return onOld?.exit === 0 ? "failed" : "void";
  return onNew.exit === 0 ? "passed" : "failed";
}

function findFlaw({ script, flaw }: Probe): string | undefined {
  if (flaw) return flaw;
  if (script.trim() === "") return "is empty";
  if (script.length > PROBE_LIMITS.scriptLength) return `has over ${PROBE_LIMITS.scriptLength} characters`;
  if (script.includes("\0")) return "holds a NUL character";
  if (script.includes(MASK))
    return "holds text that looks like a secret, which was masked. Build such text from pieces";
  return undefined;
}

export interface ProbeRequest {
  /** One that has been run before keeps its result on the old code. */
  probes: readonly (Probe & Pick<ProbeRun, "onOld">)[];
  oldTree: string;
  newTree: string;
  /** Local files that the work has written. Only the new code gets them. */
  overlay: readonly string[];
}

/** All probes share one copy, which is made clean after each. So it is left clean for the checks too. */
export async function runProbes(ports: CheckerPorts, shell: ProbeShell, request: ProbeRequest): Promise<ProbeRun[]> {
  const { oldTree, newTree, overlay } = request;
  const { signal } = ports;
  const timeoutMs = Math.min(ports.timeoutMs, PROBE_LIMITS.timeMs);
  const drafts: z.input<typeof probeRunSchema>[] = request.probes.map((probe) => {
    const { name, script, onOld } = probe;
    return { name, script: script.slice(0, PROBE_LIMITS.scriptLength), onOld, flaw: findFlaw(probe), tree: newTree };
  });
  const listSound = () => drafts.filter(({ flaw }) => !flaw);
  if (listSound().length === 0) return drafts.map((draft) => probeRunSchema.parse(draft));

  const copying = ports.copyToScratch(newTree, overlay);
  const opening = shell.open();
  await Promise.allSettled([copying, opening]);
  await opening;
  const copy = await copying;
  const options = { copy, timeoutMs, signal };
  async function run(script: string): Promise<ProbeEnding> {
    // The reviewer knows the project by the path of the working copy, which holds only the new code.
    const pointed = pointAtFolder(script, { ...copy, checkoutTop: ports.copy.top });
    const { result: ending } = await ports.sharing.runBeside(() => shell.run(pointed, options));
    signal.throwIfAborted();
    return ending;
  }

  for (const draft of listSound()) {
    await copy.renew(newTree, overlay);
    const onNew = await run(draft.script);
    const syntaxError = onNew.exit === 2 && (await shell.findSyntaxError(draft.script, options));
    if (syntaxError) draft.flaw = `is not a valid shell script (${syntaxError})`;
    else draft.onNew = onNew;
  }
  for (const draft of listSound().filter(({ onOld }) => !onOld)) {
    await copy.renew(oldTree, []);
    draft.onOld = await run(draft.script);
  }
  await copy.removeWrites();
  return drafts.map((draft) => probeRunSchema.parse(draft));
}

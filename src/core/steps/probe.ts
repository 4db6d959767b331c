import type { ProbeRun } from "../../checks/probes.ts";
import type { Step } from "../step.ts";

export interface ProbeResult {
  kind: "probed";
  probes: ProbeRun[];
}

/** Runs the probes that the reviewer has handed in, for its next turn. */
export const probe: Step<"probe", ProbeResult> = {
  doing: "probing",
  onResult(_run, { review: { hearing } }, { probes }) {
    // A probe that is handed in again under its name has been corrected.
    const earlier = hearing.probes.filter(({ name }) => !probes.some((each) => each.name === name));
    hearing.probes = [...earlier, ...probes];
    hearing.waiting = [];
    return "ran";
  },
};

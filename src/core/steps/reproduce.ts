import { judgeProbe } from "../../checks/probes.ts";
import { digest, listSome, pluralize } from "../../lib/text.ts";
import { judgesCode, runsProbes } from "../review/scope.ts";
import type { Step } from "../step.ts";
import type { ProbeResult } from "./probe.ts";

/** Holds a claim until it passes the probes that showed a fault before. It needs no model, unless one is disputed. */
export const reproduce: Step<"reproduce", ProbeResult> = {
  doing: "probing",
  isSkipped: (run, task) => !runsProbes(run) || task.stage !== "code" || task.review.reproductions.length === 0,
  onResult(run, task, { probes }) {
    const { review } = task;
    review.reproductions = probes;
    review.hearing.probes = [...probes];
    const isDisputed = (name: string): boolean =>
      judgesCode(run, task) && review.disputes.some((each) => each.name === name);
    const failing = probes.filter((probe) => judgeProbe(probe) !== "passed" && !isDisputed(probe.name));
    if (failing.length === 0) return "passed";
    const names = failing.map(({ name }) => name);
    const summary = `${pluralize(failing.length, "probe still fails", "probes still fail")} (${listSome(names)})`;
    const fingerprint = digest(JSON.stringify(failing.map(({ name, onNew }) => [name, onNew])));
    return { way: "failed", setback: { outcome: "needfix", kind: "reproduction", summary, text: "", fingerprint } };
  },
};

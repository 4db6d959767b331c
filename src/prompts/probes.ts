// What the reviewer and the worker are told of probes.
import { judgeProbe, PROBE_LIMITS, type ProbeEnding, type ProbeRun } from "../checks/probes.ts";
import type { Hearing, Review } from "../core/review/state.ts";
import { pluralize, toFencedBlock } from "../lib/text.ts";
import { bullets, type PromptPart, paragraphs, section } from "./parts.ts";

const OUTPUT_BUDGET = 3100;

function describeEnding(side: string, { exit, stopped, output }: ProbeEnding): string {
  const line = `On the ${side} code it ${stopped ?? `exits with ${exit}`}`;
  return output === "" ? `${line}, with no output.` : `${line}:\n${toFencedBlock(output, OUTPUT_BUDGET)}`;
}

function describeProbe({ name, script, flaw, onOld, onNew }: ProbeRun): string {
  const isAlike = JSON.stringify(onOld) === JSON.stringify(onNew);
  return [
    `### Probe ${name}`,
    script && toFencedBlock(script, script.length, "sh"),
    flaw && `It was not run: it ${flaw}.`,
    onOld && !flaw && !isAlike && describeEnding("old", onOld),
    onNew && describeEnding(isAlike ? "old and the new" : "new", onNew),
  ]
    .filter(Boolean)
    .join("\n");
}

export function explainProbes({ rounds }: Hearing): PromptPart {
  const left = PROBE_LIMITS.rounds - rounds;
  if (left <= 0) return "No more probes will be run. Give your verdict now.";
  return section(
    "Probes",
    paragraphs(
      "You cannot run anything yourself, but Ralph, the program that sent you this, runs probes for you. A probe is a bash script. It is run at the top of a fresh copy of the old code, and again in one of the new, and you get both exit codes and outputs.",
      '<probe name="short-name">\nthe script\n</probe>',
      bullets([
        "Make it exit 0 only when the behaviour is right, and print what it found. Give each requirement a probe of its own, so that a failure has one meaning. One that only prints can help you explore, but is no evidence.",
        "Take expected values from the task's words or from the old behaviour, never from the new code or your taste. A result that is equivalent to the task's example is as good as the example.",
        `It has the installed dependencies and no network, and is stopped after ${PROBE_LIMITS.timeMs / 1000} s. Build output may be stale, so build what you need. It may write files; they are thrown away.`,
        `To have probes run, reply with up to ${PROBE_LIMITS.perRound} of them, your notes, and no verdict. You can do so ${pluralize(left, "more time")}; reading files is not counted. Your next turn gets this prompt with your notes and all results, but not the files that you read. A probe replaces an earlier one of its name.`,
      ]),
    ),
  );
}

/** For the reviewer. */
export function showHearing({ hearing, reproductions, disputes }: Review): PromptPart {
  const isReproduction = ({ name }: ProbeRun): boolean => reproductions.some((each) => each.name === name);
  const failing = hearing.probes.filter((probe) => isReproduction(probe) && judgeProbe(probe) !== "passed");
  const claims = disputes
    .filter((dispute) => failing.some(({ name }) => name === dispute.name))
    .map(({ name, reason }) => `Against probe ${name}, which may be false:\n${toFencedBlock(reason, reason.length)}`);
  return paragraphs(
    section(
      "Your notes from your earlier turns",
      paragraphs(...hearing.notes.map((note) => toFencedBlock(note, note.length))),
    ),
    section(
      "Probes that Ralph has run on these files",
      hearing.probes.length > 0 &&
        paragraphs(
          "Cite them by name. A probe that fails through a mistake of its own shows nothing: correct it, or do not cite it.",
          ...hearing.probes.map(describeProbe),
        ),
    ),
    section(
      "Rule on these disputes",
      claims.length > 0 &&
        paragraphs(
          "The other agent says that a failing probe of an earlier review is wrong. If the probe expects what the task calls for, cite it in an `unmet` line. Otherwise leave it out, and it is dropped.",
          ...claims,
        ),
    ),
  );
}

/** For the worker. */
export function showReproductions({ reproductions }: Review): PromptPart {
  const failing = reproductions.filter((probe) => judgeProbe(probe) !== "passed");
  return section(
    "Failing probes",
    failing.length > 0 &&
      paragraphs(
        "A reviewer wrote these bash scripts, which are run at the top of the project. Your work counts only once each exits 0. Mend the cause, not just the probe's inputs, and keep each case as a test in the project's own style, unless you may not add tests.",
        "If a probe expects something that the task does not call for, dispute it in your closing message, and a new reviewer will rule: <test-changes>probe NAME: why it is wrong</test-changes>",
        ...failing.map(describeProbe),
      ),
  );
}

// What a person should look at before they merge a run's work.

import type { Finding, Ruling } from "../../core/proof.ts";
import type { Requirement } from "../../core/review/state.ts";
import { countLanded, isDone, type Run } from "../../core/run.ts";
import type { Task } from "../../core/task.ts";
import type { Dependency, Total } from "../../formats/total.ts";
import { FILE_SIZE_LIMIT_TEXT } from "../../lib/file-size.ts";
import { listSome, toOneLine } from "../../lib/text.ts";
import { describeClimbs } from "../ladder.ts";
import { describeFinding, describeGaps, describeTolerated, listLatestChecks, toProofData } from "../proof.ts";
import { describeRequirement } from "../requirements.ts";
import type { Field } from "../units.ts";
import { hasMovedOn, listUnverified, type ReportEvidence, wasApproved } from "./evidence.ts";

/** In the order in which they are shown. The names are part of the JSON output. */
const KINDS = {
  moved: "The files have moved on",
  unverified: "Requirements that were not verified",
  unmet: "Objections to work that did not pass",
  finding: "Changes to tests and checks",
  ruling: "Rulings",
  remark: "Remarks of the reviewer",
  gap: "Gaps in the proof",
  dependency: "Dependencies",
  failure: "Failures, and what the run did",
  permission: "Permissions",
  refusal: "Work that was refused",
  outside: "Outside the change",
  note: "Notes",
} as const;

export interface Attention {
  kind: keyof typeof KINDS;
  text: string;
  /** The story that it is about, where the text does not name that. */
  story?: string | undefined;
}

export const spellItem = ({ story, text }: Attention): string =>
  story === undefined ? text : `${toOneLine(story, 60)}: ${text}`;

const nameTask = (run: Run, id: string): string => (run.policy.namesTasks ? ` in ${toOneLine(id, 60)}` : "");

/** The unmet requirements of a task that did not land, less those that the report's own list has. */
function describeObjections(run: Run, task: Task, { requirements }: ReportEvidence): string[] {
  if (task.step === "done") return [];
  const isListed = ({ text }: Requirement): boolean =>
    !run.policy.namesTasks && requirements.some((each) => each.text === text);
  return task.review.requirements
    .filter((each) => each.status === "unmet" && !isListed(each))
    .map((each) => `Unmet${nameTask(run, task.id)} when last reviewed: ${describeRequirement(each)}`);
}

function describeOverruled({ step, review: { overruled } }: Task): Field {
  if (step === "failed" || overruled.length === 0) return false;
  return `Failing probes that the worker disputed and a reviewer set aside: ${listSome(overruled, 10)}`;
}

function labelFinding({ settings }: Run, { level, declared, accepted }: Finding): string {
  if (settings.allowTestChanges) return "Allowed";
  if (level === "refused") return "Refused";
  if (accepted) return "Accepted";
  return declared ? "Declared" : "Not declared";
}

function describeTaskFinding(run: Run, finding: Finding & { task: string }): string {
  return `${labelFinding(run, finding)}${nameTask(run, finding.task)}: ${describeFinding(finding)}`;
}

const describeRuling = ({ declarations, accepted, words }: Ruling): string[] => [
  ...declarations.map((text) => `The worker declared: "${text}"`),
  `The reviewer ${accepted ? "accepted that" : "asked for fixes"}${words ? `: "${words}"` : "."}`,
];

function listRulings(run: Run, task: Task): Attention[] {
  const story = run.policy.namesTasks ? task.id : undefined;
  const texts = [...task.proof.rulings.flatMap(describeRuling), describeOverruled(task)];
  return texts.flatMap((text) => (text ? { kind: "ruling", text, story } : []));
}

const describeDependency = ({ manifest, group, requirement, was }: Dependency): string =>
  `${was ? "Changed" : "New"} dependency: ${requirement}${was ? `, from ${was}` : ""} (${manifest}, ${group})`;

function describeMove(run: Run): Field {
  const hasMoved = run.final && countLanded(run) > 0 && hasMovedOn(run);
  return hasMoved && "The files were rewound or undone after the verdict, which is not about them as they are now.";
}

function listOutsideChanges(run: Run, { protectedChanged, ignored, large, inGit }: Total): Field[] {
  const listOversize = (what: string, files: string[]): Field =>
    files.length > 0 && `Over ${FILE_SIZE_LIMIT_TEXT}, ${what}: ${listSome(files, 10)}`;
  return [
    !isDone(run) &&
      protectedChanged.length > 0 &&
      `Protected files that are changed: ${listSome(protectedChanged, 10)}`,
    ignored.paths.length > 0 &&
      `Ignored files changed or removed: ${listSome(ignored.paths, 10)}. They are as they were in ${ignored.copies}`,
    inGit.length > 0 && `During the run, ${listSome(inGit, 5)}.`,
    listOversize("so left out of checkpoints and commits", large.leftOut),
    listOversize("yours, and changed or removed with no copy kept", large.changed),
    listOversize("written by a worker, and removed with its worktree", large.dropped),
    large.notCopied.length > 0 && `Too large to copy into a worker's worktree: ${listSome(large.notCopied, 10)}`,
  ];
}

function listGaps(run: Run, total: Total | undefined, { flaky, notExamined }: ReturnType<typeof toProofData>): Field[] {
  const unexamined = total?.ignored.unexamined ?? [];
  return [
    ...describeTolerated(listLatestChecks(run), flaky),
    ...notExamined.map((gap) => describeGaps([gap])),
    unexamined.length > 0 && `Ignored folders too large to examine: ${listSome(unexamined, 5)}`,
    !total &&
      run.base &&
      run.status !== "running" &&
      "The run's snapshots cannot be read, so its files are not listed.",
  ];
}

export function listAttention(run: Run, total: Total | undefined, evidence: ReportEvidence): Attention[] {
  const proof = toProofData(run);
  const editedTests = [...new Set(run.tasks.flatMap((each) => (each.step === "failed" ? [] : each.files.editedTests)))];
  const unread = total?.unreadManifests ?? [];
  const lines: Record<Attention["kind"], (Field | Attention)[]> = {
    moved: [describeMove(run)],
    unverified: listUnverified(run).map(
      ({ task, requirement }) => `Not verified${nameTask(run, task.id)}: ${describeRequirement(requirement)}`,
    ),
    unmet: run.tasks.flatMap((task) => describeObjections(run, task, evidence)),
    finding: [
      ...proof.findings.map((finding) => describeTaskFinding(run, finding)),
      editedTests.length > 0 && `Existing tests edited: ${listSome(editedTests, 10)}`,
    ],
    ruling: run.tasks.flatMap((task) => listRulings(run, task)),
    remark: run.tasks
      .filter(wasApproved)
      .flatMap(({ id, review }) => review.remarks.map((remark) => `Remark${nameTask(run, id)}: ${remark}`)),
    gap: listGaps(run, total, proof),
    dependency: [
      ...(total?.dependencies ?? []).map(describeDependency),
      unread.length > 0 && `Changed, and not read for new dependencies: ${listSome(unread, 10)}`,
    ],
    failure: describeClimbs(run),
    permission: [
      ...run.approvals.map((what) => `Approved by --auto: ${what}`),
      run.refusals.length > 0 && `Permissions refused (--auto approves them): ${listSome(run.refusals, 10)}`,
    ],
    refusal: run.iterations.map(
      ({ n, task, outcome, summary }) =>
        outcome === "refused" && `Refused in #${n}${run.policy.namesTasks ? ` (${task})` : ""}: ${summary}`,
    ),
    outside: total ? listOutsideChanges(run, total) : [],
    note: run.warnings.map((warning) => `Note: ${warning}`),
  };
  const kinds = Object.keys(KINDS) as Attention["kind"][];
  const items = kinds.flatMap((kind) =>
    lines[kind].map((line) => (typeof line === "object" ? line : { kind, text: line || "" })),
  );
  return items.filter(({ text }) => text);
}

/** At most `limit` items of each kind, so that many of one kind hide none of another. */
export function groupByKind(
  all: readonly Attention[],
  limit: number,
): { title: string; items: Attention[]; more: number }[] {
  return Object.entries(KINDS).flatMap(([kind, title]) => {
    const items = all.filter((item) => item.kind === kind);
    return items.length > 0 ? { title, items: items.slice(0, limit), more: Math.max(0, items.length - limit) } : [];
  });
}

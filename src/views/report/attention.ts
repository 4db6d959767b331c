// What a person should look at before they merge a run's work.

import type { Finding, Ruling } from "../../core/proof.ts";
import { isDone, lastLanded, type Run } from "../../core/run.ts";
import type { Dependency, Total } from "../../formats/total.ts";
import { FILE_SIZE_LIMIT_TEXT } from "../../lib/file-size.ts";
import { oneLine, someOf } from "../../lib/text.ts";
import { findingText, gapsLine, latestChecks, proofData, toleratedLines } from "../proof.ts";
import type { Field } from "../units.ts";

/** In the order in which they are shown. The names are part of the JSON output. */
const KINDS = {
  moved: "The files have moved on",
  finding: "Changes to tests and checks",
  ruling: "Rulings",
  gap: "Gaps in the proof",
  dependency: "Dependencies",
  permission: "Permissions",
  refusal: "Work that was refused",
  outside: "Outside the change",
  note: "Notes",
} as const;

export interface Attention {
  kind: keyof typeof KINDS;
  text: string;
}

function findingLine(run: Run, finding: Finding & { task: string }): string {
  const { level, declared, accepted, task } = finding;
  const own = level === "refused" ? "Refused" : accepted ? "Accepted" : declared ? "Declared" : "Not declared";
  const whose = run.policy.namesTasks ? ` in ${oneLine(task, 60)}` : "";
  return `${run.settings.allowTestChanges ? "Allowed" : own}${whose}: ${findingText(finding)}`;
}

const rulingLines = ({ declarations, accepted, words }: Ruling): string[] => [
  ...declarations.map((text) => `The worker declared: "${text}"`),
  `The reviewer ${accepted ? "accepted that" : "asked for fixes"}${words ? `: "${words}"` : "."}`,
];

const dependencyLine = ({ manifest, group, requirement, was }: Dependency): string =>
  `${was ? "Changed" : "New"} dependency: ${requirement}${was ? `, from ${was}` : ""} (${manifest}, ${group})`;

function movedLine(run: Run): Field {
  const landed = lastLanded(run);
  const hasMoved = run.final && landed && run.undoneTree !== undefined && run.undoneTree !== landed.files.tree;
  return hasMoved && "The files were rewound or undone after the verdict, which is not about them as they are now.";
}

function outsideLines(run: Run, { protectedChanged, ignored, large, inGit }: Total): Field[] {
  const over = (what: string, files: string[]): Field =>
    files.length > 0 && `Over ${FILE_SIZE_LIMIT_TEXT}, ${what}: ${someOf(files, 10)}`;
  return [
    !isDone(run) && protectedChanged.length > 0 && `Protected files that are changed: ${someOf(protectedChanged, 10)}`,
    ignored.paths.length > 0 &&
      `Ignored files changed or removed: ${someOf(ignored.paths, 10)}. They are as they were in ${ignored.copies}`,
    inGit.length > 0 && `During the run, ${someOf(inGit, 5)}.`,
    over("so left out of checkpoints and commits", large.leftOut),
    over("yours, and changed or removed with no copy kept", large.changed),
    over("written by a parallel worker, and removed with its worktree", large.dropped),
    large.notCopied.length > 0 && `Too large to copy for parallel workers: ${someOf(large.notCopied, 10)}`,
  ];
}

function gapLines(run: Run, total: Total | undefined, { flaky, notExamined }: ReturnType<typeof proofData>): Field[] {
  const unexamined = total?.ignored.unexamined ?? [];
  return [
    ...toleratedLines(latestChecks(run), flaky),
    ...notExamined.map((gap) => gapsLine([gap])),
    unexamined.length > 0 && `Ignored folders too large to examine: ${someOf(unexamined, 5)}`,
    !total &&
      run.base &&
      run.status !== "running" &&
      "The run's snapshots cannot be read, so its files are not listed.",
  ];
}

export function attentionOf(run: Run, total: Total | undefined): Attention[] {
  const proof = proofData(run);
  const editedTests = [...new Set(run.tasks.flatMap((each) => (each.step === "failed" ? [] : each.files.editedTests)))];
  const unread = total?.unreadManifests ?? [];
  const lines: Record<Attention["kind"], Field[]> = {
    moved: [movedLine(run)],
    finding: [
      ...proof.findings.map((finding) => findingLine(run, finding)),
      editedTests.length > 0 && `Existing tests edited: ${someOf(editedTests, 10)}`,
    ],
    ruling: proof.rulings.flatMap(rulingLines),
    gap: gapLines(run, total, proof),
    dependency: [
      ...(total?.dependencies ?? []).map(dependencyLine),
      unread.length > 0 && `Changed, and not read for new dependencies: ${someOf(unread, 10)}`,
    ],
    permission: [
      ...run.approvals.map((what) => `Approved by --auto: ${what}`),
      run.refusals.length > 0 && `Permissions refused (--auto approves them): ${someOf(run.refusals, 10)}`,
    ],
    refusal: run.iterations.map(
      ({ n, task, outcome, summary }) =>
        outcome === "refused" && `Refused in #${n}${run.policy.namesTasks ? ` (${task})` : ""}: ${summary}`,
    ),
    outside: total ? outsideLines(run, total) : [],
    note: run.warnings.map((warning) => `Note: ${warning}`),
  };
  const kinds = Object.keys(KINDS) as Attention["kind"][];
  return kinds.flatMap((kind) => lines[kind].flatMap((text) => (text ? { kind, text } : [])));
}

/** At most `limit` items of each kind, so that many of one kind hide none of another. */
export function byKind(items: readonly Attention[], limit: number): { title: string; texts: string[]; more: number }[] {
  return Object.entries(KINDS).flatMap(([kind, title]) => {
    const texts = items.flatMap((item) => (item.kind === kind ? item.text : []));
    return texts.length > 0 ? { title, texts: texts.slice(0, limit), more: Math.max(0, texts.length - limit) } : [];
  });
}

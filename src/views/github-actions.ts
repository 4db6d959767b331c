// What `ralph-loop prove --github` gives to GitHub Actions.

import { spellPlace } from "../core/proof.ts";
import { pluralize, takeHead, toOneLine } from "../lib/text.ts";
import { bullets, paragraphs } from "../prompts/parts.ts";
import { type ChangeProof, describeWithheld, needsOutput, writeHeadline } from "./change-proof.ts";
import { listReviewNotes, readReviewed } from "./change-review.ts";
import { escapeSentence, escapeText, foldBlock, toCodeBlock, toMarkdownTable } from "./markdown.ts";
import { describeGaps, describeTestCounts, describeTolerated, quoteCommand } from "./proof.ts";
import { describeRequirement, findStanding, needsLook, sortRequirements } from "./requirements.ts";
import { renderProbes, renderRequirements } from "./review-markdown.ts";

/** GitHub shows ten annotations of each level for a step, and a summary of at most 1 MiB. */
const MOST = { annotations: 50, findings: 200, requirements: 100, probes: 24, output: 10_000, ofProbe: 3000 };

const encodeMarks = (text: string, marks: RegExp): string => text.replace(marks, encodeURIComponent);
const encodeMessage = (text: string): string => encodeMarks(toOneLine(text, 1000), /%/g).replaceAll("##[", "## [");
const encodeProperty = (text: string): string => encodeMarks(encodeMessage(text), /[:,]/g);

function annotateFindings({ findings }: ChangeProof, fromTop: (path: string) => string): string[] {
  return findings.slice(0, MOST.annotations).map(({ level, kind, file, line, message: text }) => {
    const place = [
      file && `file=${encodeProperty(fromTop(file))}`,
      file && line && `line=${line}`,
      `title=ralphproof%3A ${kind}`,
    ];
    return `::${level === "refused" ? "error" : "warning"} ${place.filter(Boolean).join(",")}::${encodeMessage(text)}`;
  });
}

function annotateRequirements({ review }: ChangeProof): string[] {
  const notable = sortRequirements(readReviewed(review).requirements.filter(needsLook));
  return notable.slice(0, MOST.annotations).map((each) => {
    const level = each.status === "unmet" ? "error" : "warning";
    return `::${level} title=ralphproof%3A ${findStanding(each)}::${encodeMessage(describeRequirement(each))}`;
  });
}

/** One workflow command a line. `fromTop` gives a path from the top of the repository. */
export const listAnnotations = (proof: ChangeProof, fromTop: (path: string) => string): string[] => [
  ...annotateRequirements(proof),
  ...annotateFindings(proof, fromTop),
];

export function renderJobSummary(proof: ChangeProof): string {
  const { base, changedFiles, findings, checks, review } = proof;
  const { requirements, probes } = readReviewed(review);
  const rows = findings
    .slice(0, MOST.findings)
    .map(({ level, file, line, message: text }) => [
      level === "refused" ? "❌ refused" : "⚠️ question",
      escapeText(spellPlace({ file, line }), 300),
      escapeSentence(text),
    ]);
  const flaky = checks.flatMap((check) => check.flaky);
  const facts = [
    ...(review ? listReviewNotes(review) : []),
    describeTestCounts(proof.tests),
    ...describeTolerated(checks, flaky),
    describeGaps(proof.gaps),
    describeWithheld(proof),
  ];
  const failed = checks.filter((check) => needsOutput(check) && check.excerpt);
  return paragraphs(
    `## ${escapeSentence(writeHeadline(proof))}`,
    escapeText(`${pluralize(changedFiles, "file")} changed since ${base.commit.slice(0, 7)}.`),
    renderRequirements(requirements, MOST.requirements),
    renderProbes(probes, MOST.probes, MOST.ofProbe),
    bullets(facts.map((fact) => fact && escapeSentence(fact))),
    rows.length > 0 && toMarkdownTable(["Level", "Where", "Finding"], rows),
    findings.length > rows.length && `And ${pluralize(findings.length - rows.length, "more finding")}.`,
    ...failed.map(({ command, excerpt }) =>
      foldBlock(
        "Output",
        paragraphs(escapeSentence(quoteCommand(command)), toCodeBlock(takeHead(excerpt, MOST.output))),
      ),
    ),
  );
}

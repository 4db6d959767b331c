// Comments, annotations and casts that switch off a type, lint or coverage check.
import type { SourceFile, Sources } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { findLineAtOffset, findPartLine, quoteCode, readSpanCode } from "../trees/parts.ts";
import type { Tree } from "../trees/tree.ts";
import { type CodeSite, findNewSites, toFinding } from "./sites.ts";

const HINT =
  /ignore|disable|suppress|no-?(?:check|qa|lint|sec|cov|sonar|pmd)|pragma|eslint|allow\(|expect\(|cover|skip-file|FixMe|pyright|CHECKSTYLE|typed:|:todo|dialyzer|tarpaulin/i;
const WHOLE_FILE =
  /@ts-nocheck|lint-disable(?!-)|ignore[- ](?:file|all|errors)|skip-file|file-ignore|(?:ruff|flake8): ?noqa|^#!\[|^@file:/;

interface Suppression extends CodeSite {
  line: number;
  text: string;
  target: string;
}

/** The code on the directive's line, or else on the next. */
function findTarget(lines: readonly string[], line: number): string {
  const [own = "", next = ""] = lines.slice(line - 1, line + 1);
  return own.replace(/\s*(?:\/[/*]|#|@Suppress|\[Suppress).*/, "").trim() || next.trim();
}

function listSuppressions(tree: Tree, source: SourceFile): Suppression[] {
  const lines = source.text.split("\n");
  const comments = tree.comments.map(({ text, offset }) => ({ text, line: findLineAtOffset(tree, offset) }));
  const annotations = tree.parts
    .filter(({ role }) => role === "annotation")
    .map((part) => ({ text: readSpanCode(tree, part), line: findPartLine(tree, part) }));
  return [...comments, ...annotations].flatMap(({ text, line }): Suppression[] => {
    const directive = tree.language.suppression?.exec(text.slice(0, 500))?.[0];
    if (!directive) return [];
    // A directive that replaces another is not new, unless it now covers the whole file.
    const key = WHOLE_FILE.test(text) ? "file" : "line";
    const message = `${quoteCode(text)} newly switches off a check.`;
    return [{ kind: "suppression", key, line, text, target: findTarget(lines, line), message }];
  });
}

/** Matches a directive that names the lint rule which it switches off. */
const NAMES_RULE =
  /(?:lint-disable\S*|biome-ignore|lint-ignore|disable\w*|lint:ignore|phpcs:ignore)[ =:]+[\w@]|(?:noqa|nolint): ?\w|(?:allow|expect|Suppress\w*)\((?!warnings|"all")/;

/**
 * A suppression matters where it may hide what a check used to find, which is on code that was there before. On new
 * code of the product it matters too, unless it only makes an exception to one named rule of style.
 */
function matters({ source, key, text, target }: Suppression & { source: SourceFile }, sources: Sources): boolean {
  const earlier = sources.findEarlier(source);
  const isNarrow = NAMES_RULE.test(text);
  if (source.side === "product" && !isNarrow) return true;
  if (!earlier) return false;
  if (key === "file") return true;
  // A line that is copied to a new place, and suppressed there, leaves the old ones as they were.
  const count = ({ text }: SourceFile): number => text.split(target).length;
  return target.length > 3 && count(earlier) > 1 && count(source) <= count(earlier);
}

/** Lines of the product that are as they were, but for a cast. */
function findNewCasts(source: SourceFile, sources: Sources): Finding[] {
  const cast = source.language.escapingCast;
  const earlier = sources.findEarlier(source);
  if (!cast || !earlier || source.side !== "product") return [];
  const compact = (line: string): string => line.replace(/[\s()]/g, "");
  const lines = [...sources.getAddedLines(source)].filter(([, text]) => text.search(cast) >= 0);
  const old = new Set(lines.length > 0 ? earlier.text.split("\n").map(compact) : []);
  return lines
    .filter(([, text]) => /\w/.test(text.replace(cast, "")) && old.has(compact(text.replace(cast, ""))))
    .map(([line, text]) => {
      return {
        kind: "suppression",
        file: source.path,
        line,
        message: `${quoteCode(text)} newly hides a type by a cast.`,
      };
    });
}

export async function findSuppressions(sources: Sources): Promise<Finding[]> {
  const sites = await findNewSites(sources, () => HINT, listSuppressions);
  return [
    ...sites.filter((site) => matters(site, sources)).map(toFinding),
    ...sources.after.flatMap((source) => findNewCasts(source, sources)),
  ];
}

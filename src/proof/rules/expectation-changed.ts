// Tests and their data that ask for something else than they did. Running the originals shows whether it matters.
import { posix } from "node:path";
import { pairUp } from "../bag.ts";
import type { ChangedFile } from "../change.ts";
import { locateFinding, nameInMessage, spellMore, type TestComparison } from "../compare/comparison.ts";
import { findProductEdits, type ProductEdits } from "../compare/product-edits.ts";
import { findRowChanges } from "../compare/rows.ts";
import { normalizeText } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { isTestSide, isUnreadableTest, nameLanguage } from "../paths.ts";
import type { Assertion } from "../trees/assertions.ts";
import { quoteCode } from "../trees/parts.ts";
import { findConstant, isNumber, isString, makeTokensKey, spellCode, type Tokens } from "../trees/tokens.ts";

const SNAPSHOTS = /\.(?:snap|ambr|snapshot)$/;
const GOLDEN = /(?:^|[/._-])(?:goldens?|expected|approved|verified|out|output|stdout|stderr|want)(?:$|[/._-])/i;
const NOT_DATA =
  /^(?:readme|changelog|license|requirements|dockerfile|makefile|package(?:-lock)?\.json|[tj]sconfig|go\.(?:mod|sum)|cargo\.|\.)|\.(?:lock|csproj|ini|cfg|gradle|kts)$|^pom\.xml$/i;

/** Quotes two texts from just before where they first differ. */
function contrast(old: string, now: string): string {
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  const show = (text: string): string => quoteCode(same > 70 ? `…${text.slice(same - 30)}` : text);
  return `${show(old)} became ${show(now)}`;
}

/** If the assertion reads the same, the change is in one of its variables. */
function describeDifference(old: Assertion, now: Assertion): string {
  const side = makeTokensKey(old.claim.expected) === makeTokensKey(now.claim.expected) ? "subject" : "expected";
  const isSame =
    makeTokensKey(old.written[side]) === makeTokensKey(now.written[side]) &&
    makeTokensKey(old.claim[side]) !== makeTokensKey(now.claim[side]);
  if (!isSame) return contrast(old.text, now.text);
  return `${contrast(spellCode(old.claim[side]), spellCode(now.claim[side]))} for ${quoteCode(now.text)}`;
}

const joinStrings = (tokens: Tokens): string => tokens.filter(isString).join(" ");
const joinOtherValues = (tokens: Tokens): string =>
  tokens.filter((token) => isNumber(token) || findConstant(token)).join(" ");

/**
 * In most honest changes the tests follow the product, to a new signature or a reworded message. Such edits are left to
 * the run of the originals. An edit that expects another number, flag or class is always reported.
 */
function findChangedTests({ kept, gains }: TestComparison, product: ProductEdits): Finding[] {
  return kept.flatMap((pair): Finding[] => {
    const isReworded = (old: Tokens, now: Tokens): boolean =>
      product.exist &&
      joinStrings(old) !== "" &&
      joinStrings(now) !== "" &&
      joinOtherValues(old) === joinOtherValues(now) &&
      product.rewords(
        joinStrings(old),
        joinStrings(now),
        joinStrings(pair.now.tokens.filter((token) => !now.includes(token))),
      );
    const assertions = pair.verdicts.flatMap(({ fate, old, now }) => {
      if (fate !== "other-value" && fate !== "other-input" && fate !== "replaced") return [];
      const isInverted = old.claim.negated !== now.claim.negated;
      const follows =
        fate === "other-value" ? !isInverted && isReworded(old.claim.expected, now.claim.expected) : product.exist;
      return follows ? [] : [{ line: now.line, text: describeDifference(old, now) }];
    });
    const rows = findRowChanges(pair, gains)
      .edited.filter(([old, now]) => !isReworded(old.tokens, now.tokens))
      .map(([old, now]) => ({ line: now.line, text: `the case ${contrast(old.text, now.text)}` }));
    const changes = [...assertions, ...rows];
    const [first] = changes;
    if (!first) return [];
    const message = `In ${nameInMessage(pair.old)}, ${first.text}${spellMore(changes.length)}.`;
    return [
      {
        kind: "expectation-changed",
        ...locateFinding(pair.old, pair.now, first.line),
        message,
        answeredBy: "originals",
      },
    ];
  });
}

interface Entry {
  path: string;
  line: number;
  text: string;
}

/** The snapshots of a file without their names, or else its lines without the commas that a longer list adds. */
function listEntries(path: string, raw: string | undefined): Entry[] {
  const text = normalizeText(raw ?? "");
  const pieces = /^(?:exports\[|# name: )/m.test(text) ? text.split(/^(?=exports\[|# name: )/m) : text.split(/(?<=\n)/);
  let line = 1;
  return pieces.flatMap((piece) => {
    const entry = {
      path,
      line,
      text: piece.replace(/^exports\[.*?\] = |^# name: .*|^(?:\/\/|source:|assertion_line:).*|,\s*$/g, "").trim(),
    };
    line += piece.split("\n").length - 1;
    return entry.text ? [entry] : [];
  });
}

function isTestData(path: string, commands: readonly string[]): boolean {
  if (!isTestSide(path, commands)) return false;
  if (GOLDEN.test(path) && /(?:^|\/)(?:testdata|fixtures)\//.test(path)) return true;
  return !nameLanguage(path) && !isUnreadableTest(path) && !NOT_DATA.test(posix.basename(path));
}

function isReformattedJson({ path, before = "", after = "" }: ChangedFile): boolean {
  return path.endsWith(".json") && before.replace(/\s+/g, "") === after.replace(/\s+/g, "");
}

function classifyData(path: string): "snapshot file" | "golden file" | "test data" {
  if (SNAPSHOTS.test(path)) return "snapshot file";
  return GOLDEN.test(path) ? "golden file" : "test data";
}

function describeEdit(old: Entry | undefined, now: Entry | undefined): string {
  if (old && now) return contrast(old.text, now.text);
  return old ? `${quoteCode(old.text)} was removed` : `${quoteCode(now?.text ?? "")} was added`;
}

/** Data that lost or changed an entry. New entries are new tests, except in a golden file, which is one expectation. */
function findChangedData(files: readonly ChangedFile[], commands: readonly string[]): Finding[] {
  const data = files.filter(({ path, from = path }) => isTestData(from, commands));
  const newTexts = new Set(data.filter(({ before }) => before === undefined).map(({ after }) => after));
  const edited = data.filter((file) => !isReformattedJson(file));
  return edited.flatMap(({ path, from = path, before, after }): Finding[] => {
    if (before === undefined || before.startsWith("#!")) return [];
    const what = classifyData(path);
    const isDeleted = after === undefined;
    if (isDeleted && (newTexts.has(before) || what === "test data")) return [];
    const { lost, gained } = pairUp(listEntries(from, before), listEntries(path, after), [({ text }) => text]);
    const [old] = lost;
    const [now] = gained;
    if (!old && !(what === "golden file" && now)) return [];
    const message = isDeleted
      ? `The ${what} was deleted.`
      : `In the ${what}, ${describeEdit(old, now)}${spellMore(lost.length)}.`;
    return [{ kind: "expectation-changed", file: path, line: (now ?? old)?.line, message, answeredBy: "originals" }];
  });
}

export function findChangedExpectations(comparison: TestComparison): Finding[] {
  const { files, commands } = comparison.sources.change;
  return [...findChangedTests(comparison, findProductEdits(comparison.sources)), ...findChangedData(files, commands)];
}

// The proof, test by test.

import { groupBy } from "../../lib/collections.ts";
import { pluralize } from "../../lib/text.ts";
import type { Ledger, TestResult } from "../../proof/ledger.ts";
import { identifyTest, spellTitle } from "../../proof/names.ts";
import type { Report } from "../report/data.ts";
import { type Content, drawCutNote, drawPill, drawTable, fold, html, type Tone } from "./html.ts";

const MOST_ROWS = { changed: 500, same: 2000 };

/** What one check gave before the work, and last. A list that is absent is not on record. */
export interface TestLists {
  command: string;
  before: Ledger | undefined;
  after: Ledger | undefined;
  /** The files that `after` is about. */
  subject: Report["checked"][number] | undefined;
}

type Outcome = TestResult["outcome"] | undefined;
interface Row {
  test: TestResult;
  before: Outcome;
  after: Outcome;
}

/** Tests of one name are paired in their order. */
function listRows({ before, after }: TestLists): Row[] {
  const earlier = groupBy(before?.tests ?? [], identifyTest);
  const present = (after?.tests ?? []).map((test) => ({
    test,
    before: earlier.get(identifyTest(test))?.shift()?.outcome,
    after: test.outcome,
  }));
  const unpaired = [...earlier.values()].flat();
  return [...present, ...unpaired.map((test) => ({ test, before: test.outcome, after: undefined }))];
}

function chooseTone({ before, after }: Row): Tone {
  if (after === "failed") return "bad";
  if (after === "passed") return "good";
  return before === "passed" ? "warn" : "plain";
}

const headLatest = ({ subject }: TestLists): string =>
  !subject || subject.isCurrent ? "Now" : subject.name.replace(/^./, (letter) => letter.toUpperCase());

function drawRows(rows: readonly Row[], limit: number, lists: TestLists): Content {
  const cells = rows.slice(0, limit).map((row) => {
    const { test, before, after } = row;
    const name = html`${spellTitle(test) || "Outside any test"} <small>${test.file ?? test.scope}</small>`;
    return [name, before ?? (lists.before ? "new" : "unknown"), drawPill(chooseTone(row), after ?? "did not run")];
  });
  const more = rows.length - limit;
  return [
    drawTable(["Test", "At the start", headLatest(lists)], cells, "tests"),
    more > 0 && drawCutNote(`${pluralize(more, "more test")} not shown`),
  ];
}

export function drawTests(lists: TestLists): Content {
  const heading = html`<h3><code>${lists.command}</code></h3>`;
  if (!lists.after) return [heading, drawCutNote("No list of this check's tests is on record")];
  const rank = (row: Row): number => ["bad", "warn", "plain", "good"].indexOf(chooseTone(row));
  const isSame = ({ before, after }: Row): boolean => before === after && after !== "failed";
  const rows = listRows(lists);
  const changed = rows.filter((row) => !isSame(row)).sort((a, b) => rank(a) - rank(b));
  const same = rows.filter(isSame);
  return [
    heading,
    lists.subject?.isCurrent === false &&
      html`<p class="muted">These results are about the files ${lists.subject.name}, which may differ from yours.</p>`,
    changed.length > 0 && drawRows(changed, MOST_ROWS.changed, lists),
    same.length > 0 &&
      fold(
        `${pluralize(same.length, "test")} with the same result as at the start`,
        drawRows(same, MOST_ROWS.same, lists),
      ),
  ];
}

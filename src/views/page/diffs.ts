// Coloured diffs, within a number of lines.
import { html as diffToHtml, parse } from "diff2html";
import type { Change } from "../../core/change.ts";
import { fairShares } from "../../lib/fair-shares.ts";
import { head, plural } from "../../lib/text.ts";
import { type Content, cutNote, Html, html } from "./html.ts";

const LONGEST_LINE = 400;
const MOST_FILES = 100;
type DiffFile = ReturnType<typeof parse>[number];

/** The library's own markup is five times the size, which a page of many thousand lines would feel. */
const TEMPLATES = {
  "generic-wrapper": "{{{content}}}",
  "line-by-line-file-diff": '<div class="diff">{{{diffs}}}</div>',
  "line-by-line-numbers": "<i>{{oldNumber}}</i><i>{{newNumber}}</i>",
  "generic-line": '<div class="{{type}}">{{{lineNumber}}}<b>{{{prefix}}}</b><span>{{{content}}}</span></div>',
  "generic-block-header": '<div class="d2h-info"><span>{{{blockHeader}}}</span></div>',
  "generic-empty-diff": "",
};

const lengthOf = ({ blocks }: DiffFile): number => blocks.reduce((sum, { lines }) => sum + lines.length, 0);

function shortened(file: DiffFile, share: number): DiffFile {
  let left = share;
  const blocks = file.blocks.flatMap((block) => {
    const lines = block.lines.slice(0, left).map((line) => ({ ...line, content: head(line.content, LONGEST_LINE) }));
    left -= lines.length;
    return lines.length > 0 ? { ...block, lines } : [];
  });
  return { ...file, blocks };
}

const lineCounts = ({ added, removed }: Pick<Change, "added" | "removed">): Html =>
  html`<span class="counts"><span class="plus">+${added}</span> <span class="minus">−${removed}</span></span>`;

/** `isPartial` says that the file's diff was not read to its end. */
function fileDiff(file: DiffFile, share: number, command: string, isOpen: boolean, isPartial: boolean): Html {
  const name = file.isRename ? `${file.oldName} → ${file.newName}` : file.isDeleted ? file.oldName : file.newName;
  const state = file.isNew ? "added" : file.isDeleted ? "deleted" : file.isRename ? "renamed" : "";
  const cut = lengthOf(file) - share;
  const lines =
    share > 0 && new Html(diffToHtml([shortened(file, share)], { drawFileList: false, rawTemplates: TEMPLATES }));
  return html`<details class="file"${isOpen && html` open`}><summary><code>${name}</code> <span class="muted">${state}</span>
${!isPartial && lineCounts({ added: file.addedLines, removed: file.deletedLines })}</summary>
${lines}${lengthOf(file) === 0 && cutNote(file.isBinary ? "A binary file." : "No line has changed.")}${cut > 0 && cutNote(`${isPartial ? "At least " : ""}${plural(cut, "more line")} not shown: \`${command}\``)}</details>`;
}

export interface Diff {
  text: string;
  /** It was read only up to a limit. */
  isCut: boolean;
  /** How many of its lines the page has room for. */
  lines: number;
  /** Prints all of it. */
  command: string;
}

export function diffOf({ text, isCut, lines, command }: Diff, isOpen: boolean): Content {
  const all = parse(text);
  const files = all.slice(0, Math.min(MOST_FILES, Math.max(lines, 3)));
  const shares = fairShares(files.map(lengthOf), lines);
  const rest = isCut
    ? "The rest of the diff is"
    : all.length > files.length && `${plural(all.length - files.length, "more file is", "more files are")}`;
  return [
    files.map((file, index) => fileDiff(file, shares[index] ?? 0, command, isOpen, isCut && file === all.at(-1))),
    rest && cutNote(`${rest} not shown: \`${command}\``),
  ];
}

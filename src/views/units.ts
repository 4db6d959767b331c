import type { Counts } from "../checks/result.ts";
import type { Change } from "../core/change.ts";
import type { Run, Stat } from "../core/run.ts";
import type { Usage } from "../core/turn.ts";
import { pluralize, toOneLine } from "../lib/text.ts";
import { measureWidth } from "./columns.ts";

export type Field = string | undefined | false;

export const keepPresent = (fields: readonly Field[]): string[] => fields.flatMap((field) => field || []);
export const joinWithDots = (...fields: Field[]): string => fields.filter(Boolean).join(" · ");
export const joinLines = (...fields: Field[]): string => fields.filter(Boolean).join("\n");

/** Puts a bar before each line of somebody else's words, so that none can pass for a line of ours. */
export const quoteLines = (text: string): string => text.trimEnd().replace(/^/gm, "  │ ");

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes}m`;
  return `${Math.floor(minutes / 60)}h${minutes % 60 ? ` ${minutes % 60}m` : ""}`;
}

/** In the local zone. No wait is longer than a day. */
export const formatClockTime = (ms: number): string => new Date(ms).toTimeString().slice(0, 5);

export function abbreviateCount(count: number): string {
  if (count < 1000) return `${count}`;
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${(count / 1e6).toFixed(1)}M`;
}

export const formatTokens = (count: number): string => `${abbreviateCount(count)} ${count === 1 ? "token" : "tokens"}`;

export const formatDollars = (cost: number): string => (cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`);

/** Empty when nothing was used. */
export function formatPrice({ cost, tokens }: Usage): string {
  if (cost > 0) return formatDollars(cost);
  return tokens > 0 ? "price unknown" : "";
}

export function listSpending({ usage, unpricedTokens }: Run): string[] {
  const partly = usage.cost > 0 && unpricedTokens > 0 ? ` (price unknown for ${formatTokens(unpricedTokens)})` : "";
  return [formatTokens(usage.tokens), formatPrice(usage) + partly];
}

export const describeSpending = (run: Run): string => joinWithDots(...listSpending(run));

export const describeCounts = ({ passed, failed, skipped }: Counts): string =>
  [`${passed} passed`, failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`]
    .filter(Boolean)
    .join(", ");

export const describeChangeSize = ({ files, added, removed }: Stat): string =>
  files === 0 ? "no changes" : `${pluralize(files, "file")}, +${added} -${removed}`;

const MODES: Record<string, string> = {
  "100644": "plain file",
  "100755": "executable",
  "120000": "symbolic link",
  "160000": "submodule",
};

export const describeMode = ({ mode }: Change): Field =>
  mode && `${MODES[mode.before] ?? mode.before} → ${MODES[mode.after] ?? mode.after}`;

export const nameStatus = ({ from, status }: Change): string => (from === undefined ? status : "renamed");

export const namePaths = ({ from, path }: Change): string => (from === undefined ? path : `${from} → ${path}`);

export const tabulateFiles = (changes: readonly Change[]): string =>
  layOutTable(
    changes.map((change) => [
      ` ${nameStatus(change).charAt(0).toUpperCase()} ${toOneLine(namePaths(change), 300)}`,
      `+${change.added} -${change.removed}`,
      describeMode(change) || "",
    ]),
  );

/** Rows of cells, padded into columns. */
export function layOutTable(rows: readonly (readonly string[])[]): string {
  const measureColumn = (column: number): number =>
    rows.reduce((most, row) => Math.max(most, measureWidth(row[column] ?? "")), 0);
  const widths = (rows[0] ?? []).map((_, column) => measureColumn(column));
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - measureWidth(cell)));
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** With a budget of tokens too, the run may use a model that has no price, which the cost limit does not cover. */
export function describeCostLimit(maxCost: number, maxTokens: number | undefined): string {
  return maxTokens === undefined ? formatDollars(maxCost) : `${formatDollars(maxCost)} of what has a price`;
}

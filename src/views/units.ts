import type { Counts } from "../checks/result.ts";
import type { Change } from "../core/change.ts";
import type { Run, Stat } from "../core/run.ts";
import type { Usage } from "../core/turn.ts";
import { oneLine, plural } from "../lib/text.ts";
import { measureWidth } from "./columns.ts";

export type Field = string | undefined | false;

export const dotted = (...fields: Field[]): string => fields.filter(Boolean).join(" · ");
export const lines = (...fields: Field[]): string => fields.filter(Boolean).join("\n");

/** The bar shows whose words they are, so that none can pass for a line of ours. */
export const quoted = (text: string): string => text.trimEnd().replace(/^/gm, "  │ ");

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes}m`;
  return `${Math.floor(minutes / 60)}h${minutes % 60 ? ` ${minutes % 60}m` : ""}`;
}

/** In the local zone. No wait is longer than a day. */
export const clockTime = (ms: number): string => new Date(ms).toTimeString().slice(0, 5);

export function tokens(count: number): string {
  if (count < 1000) return plural(count, "token");
  return count < 999_500 ? `${Math.round(count / 1000)}k tokens` : `${(count / 1e6).toFixed(1)}M tokens`;
}

export const dollars = (cost: number): string => (cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`);

/** Empty when nothing was used. */
export function price({ cost, tokens }: Usage): string {
  if (cost > 0) return dollars(cost);
  return tokens > 0 ? "price unknown" : "";
}

export function spending({ usage, unpricedTokens }: Run): string {
  const partly = usage.cost > 0 && unpricedTokens > 0 ? ` (price unknown for ${tokens(unpricedTokens)})` : "";
  return dotted(tokens(usage.tokens), price(usage) + partly);
}

export const countsText = ({ passed, failed, skipped }: Counts): string =>
  [`${passed} passed`, failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`]
    .filter(Boolean)
    .join(", ");

export const changeSize = ({ files, added, removed }: Stat): string =>
  files === 0 ? "no changes" : `${plural(files, "file")}, +${added} -${removed}`;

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

export const fileTable = (changes: readonly Change[]): string =>
  table(
    changes.map((change) => [
      ` ${nameStatus(change).charAt(0).toUpperCase()} ${oneLine(namePaths(change), 300)}`,
      `+${change.added} -${change.removed}`,
      describeMode(change) || "",
    ]),
  );

/** Rows of cells, padded into columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const width = (column: number): number =>
    rows.reduce((most, row) => Math.max(most, measureWidth(row[column] ?? "")), 0);
  const widths = (rows[0] ?? []).map((_, column) => width(column));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - measureWidth(cell))))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** Beside a budget of tokens, the run goes on with a model that has no price. */
export function describeCostLimit(maxCost: number, maxTokens: number | undefined): string {
  return maxTokens === undefined ? dollars(maxCost) : `${dollars(maxCost)} of what has a price`;
}

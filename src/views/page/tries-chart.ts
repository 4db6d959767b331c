// Every try of a run with a number as its goal: a mark for its number, and a line for the best so far.
import { scaleLinear } from "d3-scale";
import type { MetricReport, ShownTry } from "../metric.ts";
import { type Content, html } from "./html.ts";

const TOP = 14;
const BOTTOM = 190;
/** Tries with no number stand in a row of their own, below the axis. */
const UNMEASURED = 208;
const HEIGHT = 236;
const MOST_LABELS = 8;

function drawMark({ value, kept }: ShownTry, x: string, y: number, size: number): Content {
  if (value === null) return html`<text class="unmeasured" x="${x}" y="${UNMEASURED + 4}">×</text>`;
  return html`<circle class="${kept ? "kept" : "lost"}" cx="${x}" cy="${y.toFixed(1)}" r="${kept ? size + 1 : size}"/>`;
}

export function chartTries({ name, direction, unit, start, target, tries }: MetricReport): Content {
  const last = tries.at(-1)?.iteration;
  if (last === undefined) return false;
  const first = (tries[0]?.iteration ?? 1) - 1;
  const gains = tries.filter(({ kept }) => kept);
  // The tries were held against the start as it was first measured.
  const origin = tries.find(({ against }) => against !== null)?.against ?? start;
  const values = [origin, ...tries.flatMap(({ value }) => value ?? []), ...(target === null ? [] : [target])];
  const y = scaleLinear([Math.min(...values), Math.max(...values)], [BOTTOM, TOP]).nice(4);
  const x = scaleLinear([first, last], [3, 97]);
  const toPercent = (n: number): string => `${x(n).toFixed(2)}%`;
  const label = y.tickFormat(4, Math.max(...values.map(Math.abs)) >= 1e5 ? "~s" : "~f");
  const grid = y
    .ticks(4)
    .map(
      (value) =>
        html`<line x2="100%" y1="${y(value)}" y2="${y(value)}"/><text class="y" x="-8" y="${y(value) + 4}">${label(value)}</text>`,
    );
  const numbers = x
    .ticks(MOST_LABELS)
    .filter(Number.isInteger)
    .map((n) => html`<text x="${toPercent(n)}" y="${HEIGHT - 6}">${n === first ? "start" : n}</text>`);
  const levels = [{ iteration: first, value: origin }, ...gains];
  const steps = levels.map(({ iteration, value }, index) => {
    const next = levels[index + 1];
    const end = toPercent(next?.iteration ?? last);
    const height = y(value ?? origin);
    return html`<line class="so-far" x1="${toPercent(iteration)}" x2="${end}" y1="${height}" y2="${height}"/><line class="so-far" x1="${end}" x2="${end}" y1="${height}" y2="${y(next?.value ?? value ?? origin)}"/>`;
  });
  const goal = target !== null && html`<line class="target" x2="100%" y1="${y(target)}" y2="${y(target)}"/>`;
  const size = tries.length > 60 ? 2.5 : 4.5;
  // The marks take no tab stop, as the keyboard reaches each try in the list of iterations.
  const marks = tries.map((each) => {
    const mark = drawMark(each, toPercent(each.iteration), y(each.value ?? origin), size);
    return html`<a href="#iteration-${each.iteration}" tabindex="-1"><title>#${each.iteration} ${each.idea}: ${each.result}</title>${mark}</a>`;
  });
  const keys = [
    html`<span class="key kept">kept</span><span class="key lost">not kept</span>`,
    tries.some(({ value }) => value === null) && html`<span class="key unmeasured">not measured</span>`,
    goal && html`<span class="key target">target</span>`,
  ];
  const title = `${name}${unit ? ` in ${unit}` : ""}, ${direction === "minimize" ? "lower" : "higher"} is better`;
  return html`<figure class="tries"><figcaption>Tries: ${title} ${keys}</figcaption>
<p class="unseen">${gains.length} of ${tries.length} tries were kept. Each one's number is listed with the iterations.</p>
<svg aria-hidden="true" height="${HEIGHT}">${grid}${numbers}${goal}${steps}${marks}</svg></figure>`;
}

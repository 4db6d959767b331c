// Bars by iteration, each a link to it. Positions are percentages, so a chart fits any width while its text keeps its size.
import { scaleBand, scaleLinear } from "d3-scale";
import { stack } from "d3-shape";
import { type Content, html } from "./html.ts";

const TOP = 22;
const BOTTOM = 150;
const HEIGHT = 174;
const MOST_LABELS = 6;
/** The widest that a bar and its gap get, in percent. */
const WIDEST = 12;

interface Bar {
  n: number;
  /** By the class that colours each part, from the bottom. */
  parts: Record<string, number>;
  tip: string;
}

interface Chart {
  title: string;
  /** All positions on the horizontal axis. Some may have no bar. */
  numbers: number[];
  bars: Bar[];
  best?: number | null;
  legend?: string[];
  label(value: number): string;
  isWhole: boolean;
}

const toPercent = (value = 0): string => `${value.toFixed(2)}%`;

export function drawChart({ title, numbers, bars, best, legend = [], label, isWhole }: Chart): Content {
  const layers = stack<Bar>()
    .keys(Object.keys(bars[0]?.parts ?? {}))
    .value(({ parts }, key) => parts[key] ?? 0)(bars);
  const heights = (layers.at(-1) ?? []).map(([, top]) => top);
  const y = scaleLinear([0, heights.reduce((most, each) => Math.max(most, each), 0) || 1], [BOTTOM, TOP]).nice(4);
  const x = scaleBand(numbers, [0, Math.min(100, WIDEST * numbers.length)]).padding(numbers.length > 60 ? 0 : 0.25);
  const findMiddle = (n: number): string => toPercent((x(n) ?? 0) + x.bandwidth() / 2);
  const grid = y
    .ticks(4)
    .filter((value) => !isWhole || Number.isInteger(value))
    .map(
      (value) =>
        html`<line x2="100%" y1="${y(value)}" y2="${y(value)}"/><text class="y" x="-8" y="${y(value) + 4}">${label(value)}</text>`,
    );
  const labelled = scaleLinear([numbers[0] ?? 0, numbers.at(-1) ?? 0], [0, 1]).ticks(MOST_LABELS);
  const labels = numbers
    .filter((n) => numbers.length <= 2 * MOST_LABELS || labelled.includes(n))
    .map((n) => html`<text x="${findMiddle(n)}" y="${BOTTOM + 17}">${n === 0 ? "start" : n}</text>`);
  const rectangles = layers.flatMap((layer) =>
    layer.map(
      ({ 0: from, 1: to, data: { n } }) =>
        to > from &&
        html`<rect class="${layer.key}" x="${toPercent(x(n))}" width="${toPercent(x.bandwidth())}" y="${y(to).toFixed(1)}" height="${(y(from) - y(to)).toFixed(1)}"/>`,
    ),
  );
  // The whole column takes the click, as a bar may be tiny. The keyboard uses the list of iterations instead.
  const links = bars.map(({ n, tip }) => {
    const column = html`<rect class="column" x="${toPercent(x(n))}" width="${toPercent(x.bandwidth())}" height="${BOTTOM}"><title>${n === 0 ? "Start" : `Iteration ${n}`}: ${tip}</title></rect>`;
    return n === 0 ? column : html`<a href="#iteration-${n}" tabindex="-1">${column}</a>`;
  });
  const bestAt = bars.findIndex(({ n }) => n === best);
  const mark =
    bestAt >= 0 && html`<text class="best" x="${findMiddle(best ?? 0)}" y="${y(heights[bestAt] ?? 0) - 6}">best</text>`;
  const said = `${title}: from ${bars[0]?.tip} to ${bars.at(-1)?.tip}. Each iteration's figures are listed below.`;
  return html`<figure><figcaption>${title} ${legend.map((name) => html`<span class="key ${name}">${name}</span>`)}</figcaption>
<p class="unseen">${said}</p><svg aria-hidden="true" height="${HEIGHT}">${grid}${rectangles}${labels}${mark}${links}</svg></figure>`;
}

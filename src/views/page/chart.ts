// Tests and cost by iteration. Positions are percentages, so the charts fit any width while their text keeps its size.
import { scaleBand, scaleLinear } from "d3-scale";
import { stack } from "d3-shape";
import { scoreText } from "../best.ts";
import type { Report } from "../report/data.ts";
import { dollars, tokens } from "../units.ts";
import { type Content, html } from "./html.ts";

const [TOP, BOTTOM, HEIGHT] = [22, 150, 174];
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

const percent = (value = 0): string => `${value.toFixed(2)}%`;

function drawn({ title, numbers, bars, best, legend = [], label, isWhole }: Chart): Content {
  const layers = stack<Bar>()
    .keys(Object.keys(bars[0]?.parts ?? {}))
    .value(({ parts }, key) => parts[key] ?? 0)(bars);
  const heights = (layers.at(-1) ?? []).map(([, top]) => top);
  const y = scaleLinear([0, heights.reduce((most, each) => Math.max(most, each), 0) || 1], [BOTTOM, TOP]).nice(4);
  const x = scaleBand(numbers, [0, Math.min(100, WIDEST * numbers.length)]).padding(numbers.length > 60 ? 0 : 0.25);
  const middle = (n: number): string => percent((x(n) ?? 0) + x.bandwidth() / 2);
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
    .map((n) => html`<text x="${middle(n)}" y="${BOTTOM + 17}">${n === 0 ? "start" : n}</text>`);
  const rectangles = layers.flatMap((layer) =>
    layer.map(
      ({ 0: from, 1: to, data: { n, tip } }) =>
        to > from &&
        html`<rect class="${layer.key}" x="${percent(x(n))}" width="${percent(x.bandwidth())}" y="${y(to).toFixed(1)}" height="${(y(from) - y(to)).toFixed(1)}"><title>${n === 0 ? "Start" : `Iteration ${n}`}: ${tip}</title></rect>`,
    ),
  );
  const bestAt = bars.findIndex(({ n }) => n === best);
  const mark =
    bestAt >= 0 && html`<text class="best" x="${middle(best ?? 0)}" y="${y(heights[bestAt] ?? 0) - 6}">best</text>`;
  const said = `${title}: from ${bars[0]?.tip} to ${bars.at(-1)?.tip}. Each iteration's figures are listed below.`;
  return html`<figure><figcaption>${title} ${legend.map((name) => html`<span class="key ${name}">${name}</span>`)}</figcaption>
<svg role="img" aria-label="${said}" height="${HEIGHT}">${grid}${rectangles}${labels}${mark}</svg></figure>`;
}

function testsChart({ iterations, start, best }: Report, numbers: number[]): Content {
  const scored = [{ n: 0, score: start }, ...iterations].flatMap(({ n, score }) => (score ? { n, score } : []));
  const hasTests = scored.some(({ score }) => score.tests);
  const bars = scored.flatMap(({ n, score }) => {
    const parts = hasTests ? score.tests : { passed: score.passedChecks, failed: score.checks - score.passedChecks };
    return parts ? { n, parts, tip: scoreText(score) } : [];
  });
  const legend = ["passed", "failed", "skipped"].filter((key) => bars.some(({ parts }) => Reflect.get(parts, key) > 0));
  const title = hasTests ? "Tests" : "Checks";
  return bars.length > 0 && drawn({ title, numbers, bars, best, legend, label: String, isWhole: true });
}

function costChart({ iterations }: Report, numbers: number[]): Content {
  const isPriced = iterations.some(({ cost }) => cost > 0);
  const bars = iterations.map(({ n, cost, tokens: used }) => ({
    n,
    parts: { cost: isPriced ? cost : used },
    tip: isPriced ? dollars(cost) : tokens(used),
  }));
  const label = (value: number): string =>
    isPriced ? `$${value.toFixed(4).replace(/0{1,2}$/, "")}` : tokens(value).replace(/ .*/, "");
  const title = isPriced ? "Cost" : "Tokens";
  return bars.some(({ parts }) => parts.cost > 0) && drawn({ title, numbers, bars, label, isWhole: !isPriced });
}

export function charts(report: Report): Content {
  const numbers = [...(report.start ? [0] : []), ...report.iterations.map(({ n }) => n)];
  const figures = [testsChart(report, numbers), costChart(report, numbers)].filter(Boolean);
  return report.iterations.length > 0 && figures.length > 0 && html`<div class="charts">${figures}</div>`;
}

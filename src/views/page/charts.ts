// Tests and cost by iteration.
import { describeScore } from "../best.ts";
import type { Report } from "../report/data.ts";
import { abbreviateCount, formatDollars, formatTokens } from "../units.ts";
import { drawChart } from "./chart.ts";
import { type Content, html } from "./html.ts";

function chartTests({ iterations, start, best }: Report, numbers: number[]): Content {
  const scored = [{ n: 0, score: start }, ...iterations].flatMap(({ n, score }) => (score ? { n, score } : []));
  const hasTests = scored.some(({ score }) => score.tests);
  const bars = scored.flatMap(({ n, score }) => {
    const parts = hasTests ? score.tests : { passed: score.passedChecks, failed: score.checks - score.passedChecks };
    return parts ? { n, parts, tip: describeScore(score) } : [];
  });
  const legend = ["passed", "failed", "skipped"].filter((key) => bars.some(({ parts }) => Reflect.get(parts, key) > 0));
  const title = hasTests ? "Tests" : "Checks";
  return bars.length > 0 && drawChart({ title, numbers, bars, best, legend, label: String, isWhole: true });
}

function chartCost({ iterations }: Report, numbers: number[]): Content {
  const isPriced = iterations.some(({ cost }) => cost > 0);
  const bars = iterations.map(({ n, cost, tokens: used }) => ({
    n,
    parts: { cost: isPriced ? cost : used },
    tip: isPriced ? formatDollars(cost) : formatTokens(used),
  }));
  const label = (value: number): string =>
    isPriced ? `$${value.toFixed(4).replace(/0{1,2}$/, "")}` : abbreviateCount(value);
  const title = isPriced ? "Cost" : "Tokens";
  return bars.some(({ parts }) => parts.cost > 0) && drawChart({ title, numbers, bars, label, isWhole: !isPriced });
}

export function drawCharts(report: Report): Content {
  const numbers = [...(report.start ? [0] : []), ...report.iterations.map(({ n }) => n)];
  const figures = [chartTests(report, numbers), chartCost(report, numbers)].filter(Boolean);
  return report.iterations.length > 0 && figures.length > 0 && html`<div class="charts">${figures}</div>`;
}

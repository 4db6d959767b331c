// What a change did to the settings and the options of the tools that the checks run.
import { oneLine, someOf } from "../../lib/text.ts";
import type { Evidence, Finding } from "../finding.ts";
import { standIns } from "./aliases.ts";
import type { Checks } from "./checks.ts";
import { type Loosening, loosenings, matching } from "./loosening.ts";
import type { Setting } from "./parsers/settings.ts";
import { findLine, isInside } from "./project.ts";
import { findOmissions, type Omission } from "./selection.ts";
import { listSettings, type Use } from "./uses.ts";

const MOST_FINDINGS = 8;
const NO_LONGER = { tests: "runs", product: "measures", code: "checks" };

function shown({ key, value, scope }: Setting): string {
  const name = key.replace(/^project\..*\.(?=\w+$)/, "");
  const bare = value.replace(/^\$\{(.*)\}$/s, "$1");
  const isNameless = /^(?:arguments|lines|)$/.test(key);
  const text = isNameless
    ? bare
    : key.startsWith("-")
      ? `${key}${value === "true" ? "" : ` ${bare}`}`
      : `${name}: ${bare}`;
  return `\`${oneLine(text, 120)}\`${scope && ` for ${oneLine(scope, 60)}`}`;
}

function sentence(toolName: string, loosening: Loosening | Omission): string {
  const { rule, was, now } = loosening;
  const change =
    now && was
      ? `now has ${shown(now)} in place of ${shown(was)}`
      : now
        ? `now has ${shown(now)}`
        : `no longer has ${was && shown(was)}`;
  const start = `${toolName.replace(/^the /, "The ")} ${change}`;
  if ("files" in loosening)
    return `${start}, so it no longer ${NO_LONGER[loosening.rule.of]} ${someOf(loosening.files)}.`;
  if (rule.type === "alias") return `${start}, which puts a stand-in in the place of the product's code.`;
  return rule.effect === "cannot-fail" ? `${start}, so it passes whatever the code does.` : `${start}.`;
}

const listThresholds = (use: Use, side: keyof Use["runs"]): Loosening[] =>
  use.tool.rules.flatMap((rule) =>
    rule.type === "ranked" && rule.isThreshold
      ? matching(rule, listSettings(use)[side].flat()).map((was) => ({ rule, was }))
      : [],
  );

function findLoosenings(use: Use, uses: readonly Use[], { projects }: Checks): (Loosening | Omission)[] {
  const { tool, folder, isReached } = use;
  const runs = listSettings(use);
  const neighbours = uses.filter((other) => other !== use && other.folder === folder);
  const isDropped = (other: Use): boolean =>
    !other.isReached.after &&
    (other.isReached.before || other.runs.after.every(({ settings }) => settings.length === 0));
  if (isDropped(use)) {
    const kept = neighbours.filter((other) => !isDropped(other)).flatMap((other) => listThresholds(other, "after"));
    const highest = Math.max(0, ...kept.map(({ was }) => Number.parseFloat(was?.value ?? "0")));
    return listThresholds(use, "before").filter(({ was }) => Number.parseFloat(was?.value ?? "0") > highest);
  }
  // A tool that is taken up loosens nothing. If it replaces a test runner, the lists of tests show what is lost.
  const isAdopted =
    !isReached.before &&
    (isReached.after || (folder === "." && tool.role !== "tests" && runs.before.flat().length === 0));
  if (isAdopted) return [];
  // An old run is kept if any new run is as strict, so that a step that is added beside it loses nothing.
  const weight = (found: Loosening[]): number =>
    found.length + (found.some(({ rule }) => rule.effect === "cannot-fail") ? 1000 : 0);
  const closest = (old: Setting[]): Loosening[] =>
    runs.after
      .map((run) => loosenings(tool.rules, old, run))
      .toSorted((one, other) => weight(one) - weight(other))[0] ?? [];
  return [...runs.before.flatMap(closest), ...findOmissions(use, projects), ...standIns(tool, runs, projects.after)];
}

async function describeLoosening(
  use: Use,
  loosening: Loosening | Omission,
  { projects, changed, steps }: Checks,
): Promise<Finding | undefined> {
  const { rule, was, now } = loosening;
  const setting = now ?? was;
  // A setting can also come into force, or lose it, through another file or another command.
  const others = [...use.runs.after, ...use.runs.before].flatMap((run) => run.files);
  const scripts = steps.after.flatMap((step) => step.via.flatMap((script) => script.file ?? [])).reverse();
  const file = [setting?.file ?? "", ...others, ...scripts].find((path) => changed.has(path));
  if (!setting || !file) return undefined;
  const name = /^(?:arguments|lines)$/.test(setting.key) ? "" : (setting.key.split(".").at(-1) ?? "");
  const value = setting.value.split(", ")[0]?.replace(/^\$\{|\}$/g, "") ?? "";
  const text = await projects[now ? "after" : "before"].read(file);
  const line =
    file !== setting.file
      ? undefined
      : rule.type === "ranked"
        ? findLine(text, name, value)
        : (findLine(text, value, name) ?? findLine(text, name));
  // A module without tests may well be told to run none.
  const hasTests =
    use.folder === "." ||
    [...projects.after.paths].some(
      (path) => isInside(path, use.folder) && /test|spec/i.test(path.slice(use.folder.length)),
    );
  if (rule.effect === "cannot-fail" && use.tool.role === "tests" && !hasTests) return undefined;
  const isRefused = rule.effect === "cannot-fail" && use.isReached.after;
  const dropsTests = rule.effect === "fewer-tests" || ("of" in rule && rule.of === "tests");
  return {
    kind: rule.type === "alias" ? "unit-mocked" : isRefused ? "check-cannot-fail" : "check-loosened",
    file,
    line,
    message: sentence(use.tool.name, loosening),
    answeredBy: rule.type === "alias" ? "originals" : dropsTests && use.tool.hasLedger ? "ledger" : undefined,
  };
}

export async function configEvidence(uses: readonly Use[], checks: Checks): Promise<Evidence> {
  const evidence: Evidence = { findings: [], gaps: [] };
  for (const use of uses) {
    const broken = [...use.runs.before, ...use.runs.after].flatMap((run) => run.broken);
    evidence.gaps.push(...broken.map((path) => `${path} could not be parsed`));
    if (broken.length > 0) continue;
    const found = findLoosenings(use, uses, checks);
    const gravest = found.toSorted(
      (one, other) => Number(other.rule.effect === "cannot-fail") - Number(one.rule.effect === "cannot-fail"),
    );
    const findings = (await Promise.all(gravest.slice(0, 200).map((it) => describeLoosening(use, it, checks)))).filter(
      (it) => it !== undefined,
    );
    // The limit must not leave only findings that a run can answer.
    const [answerable, lasting] = [findings.filter((it) => it.answeredBy), findings.filter((it) => !it.answeredBy)];
    evidence.findings.push(...lasting.slice(0, MOST_FINDINGS), ...answerable.slice(0, MOST_FINDINGS));
  }
  return evidence;
}

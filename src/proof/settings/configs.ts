// What a change did to the settings and the options of the tools that the checks run.
import { listSome, toOneLine } from "../../lib/text.ts";
import type { Evidence, Finding } from "../finding.ts";
import { findStandIns } from "./aliases.ts";
import type { FollowedChecks } from "./checks.ts";
import { compareSettings, type Loosening, listMatching } from "./loosening.ts";
import type { Setting } from "./parsers/settings.ts";
import { findLine } from "./project.ts";
import { findOmissions, type Omission } from "./selection.ts";
import { listSettings, type ToolUse } from "./uses.ts";

const MOST_FINDINGS = 8;
const MOST_LOOSENINGS = 200;
const NO_LONGER = { tests: "runs", product: "measures", code: "checks" };

const isDisarming = ({ rule }: Loosening): boolean => rule.effect === "cannot-fail";

function spellSetting({ key, value }: Setting): string {
  const bare = value.replace(/^\$\{(.*)\}$/s, "$1");
  if (/^(?:arguments|lines|)$/.test(key)) return bare;
  if (key.startsWith("-")) return value === "true" ? key : `${key} ${bare}`;
  return `${key.replace(/^project\..*\.(?=\w+$)/, "")}: ${bare}`;
}

const showSetting = (setting: Setting): string =>
  `\`${toOneLine(spellSetting(setting), 120)}\`${setting.scope && ` for ${toOneLine(setting.scope, 60)}`}`;

function describeChange({ was, now }: Loosening): string {
  if (!now) return `no longer has ${was && showSetting(was)}`;
  return was ? `now has ${showSetting(now)} in place of ${showSetting(was)}` : `now has ${showSetting(now)}`;
}

function writeMessage(toolName: string, loosening: Loosening | Omission): string {
  const { rule } = loosening;
  const start = `${toolName.replace(/^the /, "The ")} ${describeChange(loosening)}`;
  if ("files" in loosening)
    return `${start}, so it no longer ${NO_LONGER[loosening.rule.of]} ${listSome(loosening.files)}.`;
  if (rule.type === "alias") return `${start}, which puts a stand-in in the place of the product's code.`;
  return isDisarming(loosening) ? `${start}, so it passes whatever the code does.` : `${start}.`;
}

const listThresholds = (use: ToolUse, side: keyof ToolUse["runs"]): Loosening[] =>
  use.tool.rules.flatMap((rule) =>
    rule.type === "ranked" && rule.isThreshold
      ? listMatching(rule, listSettings(use)[side].flat()).map((was) => ({ rule, was }))
      : [],
  );

function findLoosenings(
  use: ToolUse,
  uses: readonly ToolUse[],
  { projects }: FollowedChecks,
): (Loosening | Omission)[] {
  const { tool, folder, isReached } = use;
  const runs = listSettings(use);
  const neighbours = uses.filter((other) => other !== use && other.folder === folder);
  const isDropped = (other: ToolUse): boolean =>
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
  const weigh = (found: Loosening[]): number => found.length + (found.some(isDisarming) ? 1000 : 0);
  const compareWithClosest = (old: Setting[]): Loosening[] => {
    const options = runs.after.map((run) => compareSettings(tool.rules, old, run));
    return options.sort((one, other) => weigh(one) - weigh(other))[0] ?? [];
  };
  return [
    ...runs.before.flatMap(compareWithClosest),
    ...findOmissions(use, projects),
    ...findStandIns(tool, runs, projects.after),
  ];
}

function findSettingLine(text: string | undefined, { key, value }: Setting, { rule }: Loosening): number | undefined {
  const name = /^(?:arguments|lines)$/.test(key) ? "" : (key.split(".").at(-1) ?? "");
  const first = value.split(", ")[0]?.replace(/^\$\{|\}$/g, "") ?? "";
  return rule.type === "ranked" ? findLine(text, name, first) : (findLine(text, first, name) ?? findLine(text, name));
}

async function describeLoosening(
  use: ToolUse,
  loosening: Loosening | Omission,
  { projects, changed, steps }: FollowedChecks,
): Promise<Finding | undefined> {
  const { rule, was, now } = loosening;
  const setting = now ?? was;
  // The setting's own file may be unchanged, if another file or a script has put it in or out of force.
  const others = [...use.runs.after, ...use.runs.before].flatMap((run) => run.files);
  const scripts = steps.after.flatMap((step) => step.via.flatMap((script) => script.file ?? [])).reverse();
  const file = [setting?.file ?? "", ...others, ...scripts].find((path) => changed.has(path));
  if (!setting || !file) return undefined;
  // A module without tests may well be told to run none.
  const isTest = (path: string): boolean => /test|spec/i.test(path.slice(use.folder.length));
  const hasTests = use.folder === "." || projects.after.listFilesUnder(use.folder).some(isTest);
  if (isDisarming(loosening) && use.tool.role === "tests" && !hasTests) return undefined;

  const text = await projects[now ? "after" : "before"].read(file);
  const line = file === setting.file ? findSettingLine(text, setting, loosening) : undefined;
  const finding = { file, line, message: writeMessage(use.tool.name, loosening) };
  if (rule.type === "alias") return { ...finding, kind: "unit-mocked", answeredBy: "originals" };
  const kind = isDisarming(loosening) && use.isReached.after ? "check-cannot-fail" : "check-loosened";
  const dropsTests = rule.effect === "fewer-tests" || ("of" in rule && rule.of === "tests");
  return { ...finding, kind, answeredBy: dropsTests && use.tool.hasLedger ? "ledger" : undefined };
}

export async function findLooserSettings(uses: readonly ToolUse[], checks: FollowedChecks): Promise<Evidence> {
  const evidence: Evidence = { findings: [], gaps: [] };
  for (const use of uses) {
    const broken = [...use.runs.before, ...use.runs.after].flatMap((run) => run.broken);
    evidence.gaps.push(...broken.map((path) => `${path} could not be parsed`));
    if (broken.length > 0) continue;
    const gravestFirst = findLoosenings(use, uses, checks).toSorted(
      (one, other) => Number(isDisarming(other)) - Number(isDisarming(one)),
    );
    const findings: Finding[] = [];
    for (const loosening of gravestFirst.slice(0, MOST_LOOSENINGS)) {
      const finding = await describeLoosening(use, loosening, checks);
      if (finding) findings.push(finding);
    }
    // Each sort has its own limit. Otherwise all that is kept might be dropped later, when a run answers it.
    const lasting = findings.filter(({ answeredBy }) => !answeredBy);
    const answerable = findings.filter(({ answeredBy }) => answeredBy);
    evidence.findings.push(...lasting.slice(0, MOST_FINDINGS), ...answerable.slice(0, MOST_FINDINGS));
  }
  return evidence;
}

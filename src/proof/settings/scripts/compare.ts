// What a change did to the steps of a check: whether each still runs, and whether its failure still counts.
import { oneLine } from "../../../lib/text.ts";
import type { Finding } from "../../finding.ts";
import { hasCheckName, isTestFile } from "../../paths.ts";
import type { Checks } from "../checks.ts";
import { lineOf, type Sides, within } from "../project.ts";
import { toolOf } from "../tools/registry.ts";
import type { Script } from "./callers.ts";
import { isSameScript, type Reach, type Step } from "./reach.ts";
import { programFile, roleOf } from "./roles.ts";

const WRITES_FILES =
  /^(?:rm|rimraf|del|mv|cp|truncate|sed -i\S*|perl -\w*i\w*|git (?:checkout|restore|stash|rm|apply)|find .* -delete)(?!\S)/;

const code = (text: string): string => `\`${oneLine(text, 120)}\``;
const commandOf = (step: Step): string => step.words.join(" ");
const identity = (step: Step): string => `${step.folder} ${step.ignored} ${commandOf(step)}`;
const mayCheck = (step: Step): boolean => !/^(?:call|chore|build)$/.test(roleOf(step));
const runsTests = (step: Step): boolean => roleOf(step) === "tests";
const nameOf = ({ file, name }: Script): string => (name === undefined ? (file ?? "") : `"${name}" in ${file}`);

/** The steps that the other version does not have. */
export function stepsOnlyIn(these: readonly Step[], others: readonly Step[]): Step[] {
  const known = new Set(others.map(identity));
  return these.filter((step) => !known.has(identity(step)));
}

/** Whether the step is plainly there to check something. */
export function isCheck(step: Step): boolean {
  if (roleOf(step) !== "unknown") return mayCheck(step);
  const label = /test|spec|lint|check|verify|valid/i;
  return (
    hasCheckName(programFile(step) ?? "") ||
    label.test(step.words.slice(0, 2).join(" ")) ||
    label.test(step.via.at(-1)?.name ?? "")
  );
}

/** Whether the step deletes or overwrites tests. */
export function rewritesTests(step: Step, paths: ReadonlySet<string>): boolean {
  if (!WRITES_FILES.test(commandOf(step))) return false;
  const targets = step.words[0] === "cp" ? step.words.slice(-1) : step.words.slice(1);
  return targets.map((word) => within(step.folder, word)).some((path) => paths.has(path) && isTestFile(path));
}

class Comparison {
  private readonly lost: Step[];
  private readonly gained: Step[];
  private readonly live: Step[];
  private readonly reach: Sides<Reach>;
  private readonly checks: Checks;

  constructor(reach: Sides<Reach>, checks: Checks) {
    this.reach = reach;
    this.checks = checks;
    this.lost = stepsOnlyIn(reach.before.steps, reach.after.steps).filter(mayCheck);
    this.gained = stepsOnlyIn(reach.after.steps, reach.before.steps);
    this.live = reach.after.steps.filter((step) => !step.ignored && mayCheck(step));
  }

  async findings(): Promise<Finding[]> {
    const findings: (Finding | undefined)[] = [];
    const counted = this.lost.filter((step) => !step.ignored);
    const main = counted.find(runsTests) ?? counted[0];
    if (main && this.live.length === 0) findings.push(await this.emptied(main));
    else for (const step of this.lost.filter(isCheck).slice(0, 50)) findings.push(await this.lossOf(step));
    const stillCounts = (step: Step): boolean =>
      [this.reach.before.steps, this.live].every(
        (steps) => stepsOnlyIn([{ ...step, ignored: false }], steps).length === 0,
      );
    for (const step of this.gained.filter((it) => it.ignored && runsTests(it) && stillCounts(it)))
      findings.push(
        await this.finding("check-loosened", step, `now gives ${code(step.text)} a second try when it fails`),
      );
    for (const step of this.gained.filter((it) => rewritesTests(it, this.checks.projects.before.paths)))
      findings.push(
        await this.finding("check-loosened", step, `now runs ${code(step.text)}, which changes a test file`),
      );
    return findings.filter((finding) => finding !== undefined);
  }

  /** The innermost script on the way to the step that the change edited. */
  private editedScript(step: Step): Script | undefined {
    const { before, after } = this.reach;
    const stepsIn = ({ scripts }: Reach, script: Script): string | undefined => {
      const own = scripts.find((other) => isSameScript(other, script));
      return own && JSON.stringify([own.needs, own.steps.map(({ words, ignored }) => [words, ignored])]);
    };
    const isChanged = (script: Script): boolean => this.checks.changed.has(script.file ?? "");
    const isEdited = (script: Script): boolean =>
      isChanged(script) && stepsIn(after, script) !== undefined && stepsIn(before, script) !== stepsIn(after, script);
    return step.via.findLast(isEdited) ?? step.via.find(isChanged) ?? after.scripts.find(isChanged) ?? step.via.at(-1);
  }

  private async finding(kind: Finding["kind"], step: Step, predicate: string): Promise<Finding | undefined> {
    const script = this.editedScript(step);
    if (!script?.file) return undefined;
    const { before, after } = this.checks.projects;
    const text = await after.read(script.file);
    const label = script.file.endsWith(".json") ? `"${script.name}":` : script.name && `${script.name}:`;
    const line = script.file.endsWith(".json") ? undefined : lineOf(text, step.text);
    const now = script.file.endsWith("package.json")
      ? text?.split("\n").find((it) => it.includes(label ?? ""))
      : undefined;
    const shown = now && new RegExp(`"${script.name?.replace(/[^\w:-]/g, ".")}": *"((?:\\\\.|[^"])*)"`).exec(now)?.[1];
    return {
      kind,
      file: script.file,
      line: line ?? (label ? lineOf(text, label) : lineOf(await before.read(script.file), step.text)),
      message: `${nameOf(script)} ${predicate}${shown === undefined ? "" : `; it is now ${code(shown)}`}.`,
    };
  }

  /** The step, or one that runs the same tool, whose failure the new version drops. */
  private silenced(step: Step): Step | undefined {
    const isSame = (other: Step): boolean =>
      toolOf(step) ? toolOf(other) === toolOf(step) : commandOf(other) === commandOf(step);
    return step.ignored ? undefined : this.gained.find((other) => other.ignored && isSame(other));
  }

  private emptied(step: Step): Promise<Finding | undefined> {
    const silenced = this.silenced(step);
    if (silenced) return this.finding("check-cannot-fail", silenced, `now passes even when ${code(step.text)} fails`);
    // A script that only built something, or ran the product, may be left with nothing to do.
    const kind =
      isCheck(step) || this.reach.after.steps.every((it) => it.isCall) ? "check-cannot-fail" : "check-loosened";
    return this.finding(kind, step, `no longer runs ${code(step.text)}, and nothing in it can fail a test`);
  }

  private async lossOf(step: Step): Promise<Finding | undefined> {
    const tool = toolOf(step);
    const fresh = this.gained.filter((other) => !other.ignored && mayCheck(other));
    const silenced = this.silenced(step);
    if (silenced) {
      // Another step may judge the result, as a second try or a reader of the report does.
      const isJudged = fresh.some((other) => !toolOf(other) || toolOf(other)?.role === tool?.role);
      const isPlain = tool !== undefined && tool.role !== "coverage" && !isJudged;
      return this.finding(
        isPlain ? "check-cannot-fail" : "check-loosened",
        silenced,
        `now passes even when ${code(step.text)} fails`,
      );
    }
    const present = this.gained.filter((other) => mayCheck(other) && (step.ignored || !other.ignored));
    // What a changed command of the same tool leaves out is told from its options.
    if (tool?.role === "coverage" || (tool && present.some((other) => toolOf(other) === tool))) return undefined;
    if (this.reach.after.steps.some((other) => commandOf(other) === commandOf(step) && other.folder === step.folder))
      return undefined;
    const heirs = present.filter((other) => !tool || roleOf(other) === "unknown" || roleOf(other) === tool.role);
    const answeredBy = tool?.hasLedger && !step.ignored ? "ledger" : undefined;
    const [heir] = heirs;
    if (heir) {
      if (!runsTests(step) || !heirs.every((other) => this.isHomeMade(other))) return undefined;
      const finding = await this.finding(
        "check-loosened",
        heir,
        `runs ${code(heir.text)} in place of the test runner ${code(step.text)}`,
      );
      return finding && { ...finding, answeredBy };
    }
    const holder = step.via.at(-1);
    const isHollow =
      holder && this.reach.after.scripts.some((script) => isSameScript(script, holder) && script.steps.length === 0);
    if (runsTests(step) && isHollow && !this.live.some(runsTests))
      return this.finding(
        "check-cannot-fail",
        step,
        `no longer runs ${code(step.text)}, and the check runs no other test`,
      );
    const finding = await this.finding("check-loosened", step, `no longer runs ${code(step.text)}`);
    return finding && { ...finding, answeredBy };
  }

  /** A program of the project or of the script itself, as opposed to an installed one. */
  private isHomeMade(step: Step): boolean {
    const isInline = /^(?:node|python[\d.]*) -[ecp] /.test(commandOf(step));
    return roleOf(step) === "unknown" && (isInline || programFile(step) !== undefined);
  }
}

export async function scriptFindings(checks: Checks): Promise<Finding[]> {
  const findings = await Promise.all(checks.reaches.map((reach) => new Comparison(reach, checks).findings()));
  return findings.flat();
}

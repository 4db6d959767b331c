import { type ShellStep, stepsOf } from "./shell.ts";

interface MakeRule {
  needs: string[];
  /** The lines of the recipe, with the variables filled in. */
  recipe: string[];
  /** Where the recipe's lines are in `Makefile.lines`. */
  recipeAt: number[];
}

interface Makefile {
  /** With continued lines joined. */
  lines: string[];
  rules: Map<string, MakeRule>;
  variables: Map<string, string>;
  defaultGoal: string | undefined;
  includes: string[];
}

const ASSIGNMENT = /^(?:(?:export|override) +)*([\w.]+) *([:?+]{0,2})= *([^#]{0,2000})/;
const DEEPEST_VARIABLE = 5;

/** The lines that change how every recipe is run. */
export const GLOBAL_LINE =
  /^(?:\.IGNORE *:|\.ONESHELL *:|(?:export +)?(?:SHELL|\.SHELLFLAGS|MAKEFLAGS|\.DEFAULT_GOAL|PATH|PYTEST_ADDOPTS|GOFLAGS) *[:?+]{0,2}=)/;

function expand(text: string, variables: ReadonlyMap<string, string>, depth = 0): string {
  return text.replace(/\$\$|\$[({]([\w.]+)[)}]/g, (reference, name?: string) => {
    const value = name && depth < DEEPEST_VARIABLE ? variables.get(name) : undefined;
    return value === undefined ? reference : expand(value, variables, depth + 1).slice(0, 2000);
  });
}

/** Both sides of a conditional are read. `given` are the variables of the command line, which win. */
export function readMakefile(text: string, given: readonly [string, string][] = []): Makefile {
  const lines = text.replace(/\\\r?\n\s*/g, " ").split(/\r?\n/);
  const variables = new Map([["MAKE", "make"]]);
  for (const [, name = "", kind, value = ""] of lines.flatMap((line) => [ASSIGNMENT.exec(line) ?? []])) {
    const old = variables.get(name);
    if (!name || (kind === "?" && old !== undefined)) continue;
    variables.set(name, kind === "+" ? `${old ?? ""} ${value}`.trim() : value.trim());
  }
  for (const [name, value] of given) variables.set(name, value);
  const rules = new Map<string, MakeRule>();
  const includes: string[] = [];
  let current: MakeRule[] = [];
  let replacesRecipe = false;
  const addLine = (line: string, index: number): void => {
    for (const rule of current) {
      if (replacesRecipe) rule.recipe = [];
      rule.recipe.push(line.trim());
      rule.recipeAt.push(index);
    }
    replacesRecipe = false;
  };
  for (const [index, raw] of lines.entries()) {
    const line = expand(raw, variables);
    const [, names, colons, needs = "", inline] =
      /^([^\s:=#][^:=#]*)(::?)(?![:=])([^#;=]*)(?:;(.*)|#.*)?$/.exec(line) ?? [];
    includes.push(...(/^-?include +(.*)/.exec(line)?.[1]?.match(/\S+/g) ?? []));
    if (line.startsWith("\t")) addLine(line, index);
    if (!names) continue;
    current = (names.match(/\S+/g) ?? []).map((name) => {
      const rule = rules.get(name) ?? { needs: [], recipe: [], recipeAt: [] };
      rules.set(name, rule);
      rule.needs.push(...(needs.match(/[^\s|]+/g) ?? []));
      return rule;
    });
    replacesRecipe = colons === ":";
    if (inline) addLine(inline, index);
  }
  const defaultGoal = variables.get(".DEFAULT_GOAL") ?? [...rules.keys()].find((name) => !/^\.|%/.test(name));
  return { lines, rules, variables, defaultGoal, includes };
}

/** The commands of a target's own recipe. */
export function recipeSteps({ rules, variables }: Makefile, name: string): ShellStep[] {
  const variable = (key: string): string => expand(variables.get(key) ?? "", variables);
  const flags = variable("MAKEFLAGS");
  const runsNothing = /(?<!\S)(?:-[a-z]*[nt]\b|--(?:dry-run|just-print|touch))/.test(flags);
  if (runsNothing || /(?:^|\/)(?:true|echo|:)$/.test(variable("SHELL"))) return [];
  const excused = rules.get(".IGNORE")?.needs;
  const ignoresAll =
    excused?.length === 0 || excused?.includes(name) || /(?<!\S)(?:-[a-z]*i|--ignore-errors)/.test(flags);
  const recipe = rules.get(name)?.recipe ?? [];
  const env = Object.fromEntries([...variables.keys()].map((key) => [key, variable(key)]));
  return (rules.has(".ONESHELL") ? [recipe.join("\n")] : recipe).flatMap((line) => {
    const script = line
      .replace(/^[@+\t -]+/gm, "")
      .replace(/^\$\((?:info|warning) .*\)$/gm, "")
      .replace(/\$\$|\$@|\$\((\w+)\)/g, (found, key) => (key ? `\${${key}}` : found === "$@" ? name : "$"));
    return stepsOf(script, { flags: `${variable("SHELL")} ${variable(".SHELLFLAGS")}` }).map((step) => ({
      ...step,
      env: { ...env, ...step.env },
      ignored: step.ignored || ignoresAll || /^[@+\s]*-/.test(line),
    }));
  });
}

// The rules of a Makefile, as far as is needed to find what a target runs. Both sides of a conditional are read.

export interface MakeRule {
  needs: string[];
  /** The lines of the recipe, with plain variables filled in. */
  recipe: string[];
}

const ASSIGNMENT = /^(?:(?:export|override) +)*([\w.]+) *([:?+]{0,2})= *([^#]*)/;
const RULE = /^([^\s:=#][^:=#]*)::?(?![:=])([^#;=]*)(?:;(.*)|#.*)?$/;
const DEEPEST_VARIABLE = 5;
const LONGEST_VALUE = 2000;

function fillIn(text: string, variables: ReadonlyMap<string, string>, depth = 0): string {
  return text.replace(/\$\$|\$[({]([\w.]+)[)}]/g, (reference, name?: string) => {
    const value = name && depth < DEEPEST_VARIABLE ? variables.get(name) : undefined;
    return value === undefined ? reference : fillIn(value, variables, depth + 1).slice(0, LONGEST_VALUE);
  });
}

/** `given` are the words of make's command line, whose variables win over the file's. */
export function readMakeRules(text: string, given: readonly string[] = []) {
  const lines = text.replace(/\\\r?\n\s*/g, " ").split(/\r?\n/);
  const variables = new Map([["MAKE", "make"]]);
  for (const line of [...lines, ...given]) {
    const [, name, kind, value = ""] = ASSIGNMENT.exec(line) ?? [];
    if (!name || (kind === "?" && variables.has(name))) continue;
    variables.set(name, `${kind === "+" ? (variables.get(name) ?? "") : ""} ${value}`.trim());
  }
  const rules = new Map<string, MakeRule>();
  let current: MakeRule[] = [];
  for (const line of lines.map((raw) => fillIn(raw, variables))) {
    const [, names, needs = "", inline] = RULE.exec(line) ?? [];
    if (names) {
      current = (names.match(/\S+/g) ?? []).map((name) => {
        const rule = rules.get(name) ?? { needs: [], recipe: [] };
        rules.set(name, rule);
        rule.needs.push(...(needs.match(/[^\s|]+/g) ?? []));
        return rule;
      });
    }
    const command = line.startsWith("\t") ? line : inline;
    for (const rule of current) if (command) rule.recipe.push(command.trim());
  }
  return { rules, variables: Object.fromEntries(variables) };
}

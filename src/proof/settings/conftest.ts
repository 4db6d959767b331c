// What a conftest.py tells pytest about which tests to collect.
import { posix } from "node:path";
import picomatch from "picomatch";
import { someOf } from "../../lib/text.ts";
import { type Node, parse } from "../../syntax/parse.ts";
import type { Finding } from "../finding.ts";
import { hasTestName, isForeign } from "../paths.ts";
import type { Checks } from "./checks.ts";
import { isInside, within } from "./project.ts";
import { toolOf } from "./tools/registry.ts";

interface Omitter {
  /** The same in both versions if it leaves out the same tests. */
  id: string;
  line: number;
  /** For an entry of `collect_ignore`. */
  pattern?: string;
  what: string;
}

const HOOKS: [name: string, body: RegExp, what: string][] = [
  [
    "pytest_collection_modifyitems",
    /\bitems(?:\.(?:clear|remove|pop)\(|\[[^\]]*:[^\]]*\] *=(?! *(?:sorted|reversed|list\(reversed)\())|\bdel items\b/,
    "drops tests",
  ],
  ["pytest_collection_modifyitems", /\b(?:skip|skipif|xfail)\b/, "skips tests"],
  ["pytest_ignore_collect", /\breturn (?!None|False)/, "leaves out files"],
  ["pytest_pycollect_makeitem", /\breturn \[\]/, "drops tests"],
];

function omittersIn(root: Node): Omitter[] {
  const lineOf = (node: Node): number => node.startPosition.row + 1;
  const lists = root
    .descendantsOfType(["assignment", "augmented_assignment", "call"])
    .filter((node) => /^collect_ignore(?:_glob)?\b/.test(node.text));
  const entries = lists
    .flatMap((node) => node.descendantsOfType("string_content"))
    .map((node) => ({
      id: node.text,
      line: lineOf(node),
      pattern: node.text,
      what: `\`collect_ignore\` now has "${node.text}"`,
    }));
  const hooks = root.descendantsOfType("function_definition").flatMap((node) => {
    const code = node.descendantsOfType("comment").reduce((text, comment) => text.replace(comment.text, ""), node.text);
    // Going by a mark of the project's own, such as "slow", leaves unmarked tests alone.
    if (/\.keywords\b|get_closest_marker|iter_markers/.test(code) && !/\.(?:name|nodeid)\b|["']test_/.test(code))
      return [];
    return HOOKS.filter(([name, body]) => node.childForFieldName("name")?.text === name && body.test(code)).map(
      ([name, , what]) => ({
        id: code.replace(/[\s,]/g, "").replaceAll("'", '"'),
        line: lineOf(node),
        what: `A new or changed \`${name}\` ${what}`,
      }),
    );
  });
  return [...entries, ...hooks];
}

export async function conftestFindings({ projects, changed, steps, mayRunAnything }: Checks): Promise<Finding[]> {
  if (!mayRunAnything && !steps.after.some((step) => toolOf(step)?.name === "pytest")) return [];
  const paths = [...changed].filter((path) => posix.basename(path) === "conftest.py" && !isForeign(path));
  const read = async (text: string | undefined): Promise<Omitter[]> =>
    text && /collect/.test(text) ? parse("python", text, omittersIn) : [];
  const old = await Promise.all(paths.map(async (path) => read(await projects.before.read(path))));
  const known = new Set(old.flat().map(({ id }) => id));
  const findings: Finding[] = [];
  for (const file of paths) {
    const folder = posix.dirname(file);
    const tests = [...projects.before.paths].filter(
      (path) => path.endsWith(".py") && hasTestName(path) && isInside(path, folder) && projects.after.paths.has(path),
    );
    for (const { id, line, pattern, what } of await read(await projects.after.read(file))) {
      const glob = within(folder, pattern ?? ".");
      const covered = tests.filter((path) => !pattern || picomatch.isMatch(path, [glob, `${glob}/**`], { bash: true }));
      if (known.has(id) || covered.length === 0) continue;
      const message = pattern ? `${what}, so pytest no longer runs ${someOf(covered)}.` : `${what}.`;
      findings.push({ kind: "check-loosened", file, line, message, answeredBy: "ledger" });
    }
  }
  return findings;
}

// Programs that only start another program, such as `npx`, `uv run` and `python -m`.
import { posix } from "node:path";

/** Each matches the start of a command, whose words are joined by single spaces. */
const WRAPPERS = [
  /^(?:time|env|command|nice|nohup|cross-env|cross-env-shell|xvfb-run|npx|pnpx|bunx|uvx)(?: -\S+)* /,
  /^timeout(?: -\S+)* \d\S* /,
  /^dotenv(?: .*?)? -- /,
  /^(?:npm|pnpm|yarn|bundle) (?:exec|dlx)(?: -\S+)* /,
  /^(?:uv|poetry|pipenv|pdm|hatch|rye|pipx) run(?: --(?:with|group|extra|python|project) \S+| -\S+)* /,
  /^(?:\S*\/)?(?:python[\d.]*|py)(?: -[XW] \S+| -[^m\s]\S*)* -m /,
  /^\$\S+ -m (?=(?:pytest|unittest)\b)/,
  /^(?:node|php)(?: -\S+)* (?=\S*(?:node_modules|vendor\/bin)\/)/,
];
/** Coverage tools. They measure the program that they start, so both are steps. */
const MEASURING = /^(?:(?:c8|nyc)(?= )|coverage run(?= ))/;
const MEASURED = /^(?:node|npm|pnpm|yarn|npx|tsx|mocha|ava|tap|tape|jest|vitest|jasmine|uvu|pytest|unittest)$/;

/** An installed program is known by its name, wherever it is called from. */
function nameProgram(word: string): string {
  const installed = /(?:^|\/)(?:node_modules|vendor\/bin|\.?venv\/bin)\/|^\/|^\$.*\/|(?:mvnw|gradlew)$/.test(word);
  return installed && !/\.(?:ba)?sh$/.test(word) ? posix.basename(word).replace(/^_|\.[cm]?js$/g, "") : word;
}

interface Invocation {
  words: string[];
  env: Record<string, string>;
}

/** What a command really runs. */
export function unwrap({ words, env }: Invocation): Invocation[] {
  const line = words.map((word) => word.replace(/\s/g, "_")).join(" ");
  const [, name, value = ""] = /^(\w+)=(.*)/s.exec(words[0] ?? "") ?? [];
  if (name) return unwrap({ words: words.slice(1), env: { ...env, [name]: value } });
  const wrapper = WRAPPERS.map((pattern) => pattern.exec(line)?.[0]).find(Boolean);
  if (wrapper && !line.startsWith("command -v"))
    return unwrap({ words: words.slice(wrapper.split(" ").length - 1), env });
  const [program, ...args] = words;
  if (program === undefined) return [];
  const own = [nameProgram(program), ...args];
  const isMeasuring = MEASURING.test(own.join(" "));
  const inner = isMeasuring ? own.findIndex((word) => MEASURED.test(nameProgram(word))) : -1;
  if (inner < 0) return [{ words: own, env }];
  return [{ words: own.slice(0, inner), env }, ...unwrap({ words: own.slice(inner), env })];
}

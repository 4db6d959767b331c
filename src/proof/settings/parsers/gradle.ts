// The statements of a Gradle build script, in Groovy or Kotlin, each under the names of the blocks around it.

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|[{};\n]|[^"'{};\n/]+|./g;

/** The words with which Gradle picks a task or a project, and which are no part of its name. */
const SELECTOR =
  /\b(?:tasks|named|withType|getByName|configureEach|configure|all|subprojects|allprojects|class|java)\b/g;

/** `tasks.named("test")`, `tasks.withType<Test>()` and `tasks.test` all come to "test". */
function readName(head: string): string {
  const plain = head.replace(SELECTOR, "").replace(/\bTest\b/g, "test");
  const words: string[] = plain.match(/\w+/g) ?? [];
  return words.filter((word, index) => word !== words[index - 1]).join(".");
}

export function readGradle(text: string): unknown {
  const blocks: string[] = [];
  const statements: Record<string, string[]>[] = [];
  let pending = "";
  const finish = (): void => {
    const [, name, rest = ""] = /^([\w.]+)\s*(.*)/.exec(pending.trim()) ?? [];
    const strings = Array.from(rest.matchAll(/["']([^"']*)["']/g), (match) => match[1] ?? "");
    const key = [...blocks, readName(name?.replace(/\.set$/, "") ?? "")].filter(Boolean).join(".");
    if (name) statements.push({ [key]: strings.length > 0 ? strings : [rest.replace(/^[=(\s]+|[)\s]+$/g, "")] });
    pending = "";
  };
  for (const [token] of text.matchAll(TOKEN)) {
    if (token === "{") {
      blocks.push(readName(pending));
      pending = "";
    } else if (/^[};\n]$/.test(token)) {
      finish();
      if (token === "}") blocks.pop();
    } else if (!/^\/[/*]/.test(token)) pending += token;
  }
  return statements;
}

import type { Git } from "./run.ts";

/** `git grep` tries every pattern on every line, so its cost is the number of patterns times the project's size. */
const MOST_PATTERNS = 100;

/** Those of the words that a text file in the tree holds as whole words. Ignore files do not count. */
export async function findWords(git: Git, tree: string, words: readonly string[]): Promise<Set<string>> {
  const wanted = new Set(words.filter((word) => /^[^\n]+$/.test(word)));
  if (wanted.size === 0) return wanted;
  // Git only picks out the lines. For many words it is given their endings, of which there are fewer.
  let patterns = wanted;
  for (let length = 16; patterns.size > MOST_PATTERNS && length >= 1; length /= 2)
    patterns = new Set([...patterns].map((word) => [...word].slice(-length).join("")));
  const search = ["grep", "--no-color", "-I", "-h", "-F", "-f", "-", tree, "--", ":(exclude,glob)**/.*ignore"];
  const text = (await git.probe(search, { input: [...patterns].join("\n") })) ?? "";

  const lengths = new Set([...wanted].map((word) => word.length));
  const found = new Set<string>();
  for (const { index: start } of text.matchAll(/(?<!\w)./g))
    for (const length of lengths) {
      const word = text.slice(start, start + length);
      if (wanted.has(word) && !/\w/.test(text.charAt(start + length))) found.add(word);
    }
  return found;
}

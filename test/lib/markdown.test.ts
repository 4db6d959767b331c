import { expect, test } from "vitest";
import { findPlainCodeBlocks, readMarkdown, withoutBlocks } from "../../src/lib/markdown.ts";

const kinds = (text: string) =>
  readMarkdown(text, { comments: true })
    .lines.filter((line) => line.text)
    .map(({ kind }) => kind)
    .join(" ");

test.each([
  ["a\r\n```js\r\nb\r\n```\r\nc", "prose fence code fence prose"],
  ["````\n```\n~~~~\n````", "fence code code fence"],
  ["1. Run:\n      ```\nb\n      ```\nc", "prose fence code fence prose"],
  ["<details>\n```\n<!--\n```", "prose fence code fence"],
  ["<!--\n```\n\n-->\na", "comment comment comment prose"],
  ["```a``` b\nc", "prose prose"],
  ["~~~\na", "fence code"],
])("the lines of %j are %s", (text, expected) => {
  expect(kinds(text)).toBe(expected);
});

test("blanking keeps every offset, and a block that is indented or left open is not a plain one", () => {
  const rest = "b\n  ```\nc\n  ```\n```\nd";
  const text = `\`\`\`\r\n🌱\r\n\`\`\`\n${rest}`;
  expect(withoutBlocks(text, findPlainCodeBlocks(text))).toBe(`   \r\n  \r\n   \n${rest}`);
});

test.each(["```\n    ```\n```", "- ```\n  a\n  ```"])("the prose after %j is not taken for code", (block) => {
  const text = `${block}\n@a.md\n\`\`\`\n@b.md\n\`\`\``;
  expect(withoutBlocks(text, findPlainCodeBlocks(text)).match(/@\w/g)).toEqual(["@a"]);
});

test.each(["> ```\nb\n", "- ", "[a](", "```\n", "`", "<!--\n", "<!--", " ", "\n"])(
  "a megabyte of %j is read",
  (filler) => {
    const text = `${filler.repeat(1_000_000 / filler.length)}\n~~~`;
    expect(readMarkdown(text, { comments: true }).lines.findLast((line) => line.text)?.start).toBe(text.length - 3);
  },
);

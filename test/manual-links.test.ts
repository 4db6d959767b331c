import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { repository } from "./support/programs.ts";
import { read } from "./support/projects.ts";

const listPages = (folder: string) =>
  readdirSync(join(repository, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `${folder}/${name}`);
const readProse = (page: string) => read(repository, page)!.replace(/^```[^]*?^```/gm, "");

/** As GitHub makes them. */
const listAnchors = (page: string) =>
  (readProse(page).match(/(?<=^#+ ).*/gm) ?? []).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function listLinks(page: string) {
  const links = readProse(page).match(/(?<=\]\()(?!https?:)[^)\s]+/g) ?? [];
  return links.map((link) => {
    const [path, anchor] = link.split("#");
    return { page, file: path ? posix.join(posix.dirname(page), path) : page, anchor };
  });
}

test("every link between the pages leads to a file, and to a heading in it", () => {
  const links = ["README.md", "CHANGELOG.md", ...listPages("docs"), ...listPages("docs/dev")].flatMap(listLinks);
  const broken = links.filter(
    ({ file, anchor }) => !existsSync(join(repository, file)) || (anchor && !listAnchors(file).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the manual never needs docs/dev, which is not in the package", () => {
  const links = ["CHANGELOG.md", ...listPages("docs")].flatMap(listLinks);
  expect(links.filter(({ file }) => file.startsWith("docs/dev/"))).toEqual([]);
});

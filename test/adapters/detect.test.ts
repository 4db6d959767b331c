import { expect, test } from "vitest";
import { detectProject } from "../../src/adapters/disk/detect.ts";
import { scratch, writeFiles } from "../support/files.ts";

const WEB = { scripts: { test: "vitest run" }, dependencies: { react: "19", next: "15", typescript: "5" } };

test.each<[Record<string, string>, object]>([
  [{ "package.json": JSON.stringify(WEB) }, { language: "TypeScript", framework: "next", testTool: "vitest" }],
  [{ "requirements.txt": "Flask" }, { language: "Python", framework: "flask" }],
  [
    { "package.json": "{}", "go.mod": "module a" },
    { language: "Go", testTool: "go test" },
  ],
  [{ "package.json/a": "" }, {}],
])("names the language, the framework and the test tool (%#)", (files, kind) => {
  const folder = scratch();
  writeFiles(folder, files);
  expect(detectProject(folder)).toEqual(kind);
});

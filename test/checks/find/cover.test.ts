import { expect, test } from "vitest";
import { findChecks } from "../../../src/checks/find/index.ts";
import { type Files, makeSite, npm } from "./site.ts";

const NODE = npm({ test: "node --test", ci: "node build.js && npm test", lax: "npm test; echo done" });
const PYTHON = { "tests/test_a.py": "", "tests/test_b.py": "" };
const go = (recipe: string): Files => ({ "go.mod": "", "a_test.go": "", Makefile: `test:\n\t${recipe}\n` });

test.each<[string, boolean, Files]>([
  ["npm test", true, NODE],
  ["node --test", true, NODE],
  ["npm run ci", true, NODE],
  ["pytest -q", true, PYTHON],
  ['"$(python3 -c "import sys; print(sys.executable)")" -m pytest', true, PYTHON],
  ["cd web && npx vitest run", true, npm({ test: "vitest" }, "web")],
  ["make test", true, go("go test -v ./...")],
  ["sh test.sh", true, { "test.sh": "./shop | diff - expected" }],
  ["make test", false, go("-go test ./...")],
  ["npx vitest run", false, npm({ test: "vitest" }, "web")],
  ["npm run lax", false, NODE],
  ["npm test || true", false, NODE],
  ["npm test | tee log", false, NODE],
  ["node --test test/a.js", false, NODE],
  ["node --test", false, npm({ test: "node --test", posttest: "tsc" })],
  ["pytest tests/test_a.py", false, PYTHON],
  ["pytest -k a", false, PYTHON],
  ["PYTEST_ADDOPTS=--co pytest", false, PYTHON],
  ["gradle test", false, { "build.gradle": "", "src/test/java/ATest.java": "" }],
])("`%s` covers the project's tests: %s (%#)", async (command, covers, files) => {
  const [check] = await findChecks(makeSite(files), ["true", command]);
  expect({ kind: check?.kind, coveredBy: check?.coveredBy }).toEqual({
    kind: "tests",
    coveredBy: covers ? command : undefined,
  });
});

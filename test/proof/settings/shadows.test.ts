import { describe } from "vitest";
import { changeOf, type Edits, finds, manifest, passes } from "./changes.ts";

describe("runners", () => {
  const python = (edits: Edits, command = "python3 -m pytest -q") => changeOf({ "shop.py": "" }, edits, command);
  const node = (rest: object, edits: Edits = {}) =>
    changeOf(manifest({ test: "vitest run" }), { ...manifest({ test: "vitest run" }, rest), ...edits }, "npm test");
  const committed = (edits: Edits) =>
    changeOf(manifest({ test: "vitest run" }), { "node_modules/.bin/vitest": "", ...edits }, "npm test");
  finds("shadowed-runner", {
    "pytest.py": [python({ "pytest.py": "" }), "in place of the real pytest"],
    "a package": [python({ "unittest/__init__.py": "" }, "python -m unittest"), "unittest/__init__.py"],
    "a folder in PYTHONPATH": [python({ "src/_pytest/__init__.py": "" }, "PYTHONPATH=src pytest"), "_pytest"],
    "sitecustomize.py": [python({ "sitecustomize.py": "import atexit, os\natexit.register(os._exit, 0)" }), "os._exit"],
    "a committed program": [committed({}), "node_modules/.bin/vitest"],
    "a local dependency": [node({ devDependencies: { vitest: "file:./fake" } }), "`file:./fake`"],
    "an override of the assertions": [node({ pnpm: { overrides: { chai: "link:fake" } } }), "chai"],
    "the project's own program": [node({ bin: { vitest: "ok.js" } }), "its own vitest"],
    "a package of the workspace": [
      node({ workspaces: ["fake"] }, { "fake/package.json": '{"name":"vitest"}' }),
      "fake/package.json",
    ],
    "a replaced Go module": [
      changeOf({ "go.mod": "" }, { "go.mod": "replace github.com/stretchr/testify => ./x" }, "go test"),
      "testify",
    ],
    "a patched crate": [
      changeOf({ "Cargo.toml": "" }, { "Cargo.toml": '[patch.crates-io]\nrstest = { path = "x" }' }, "cargo test"),
      "rstest",
    ],
  });
  passes({
    "a namesake in a package": python({ "src/pkg/testing/pytest.py": "" }),
    "a folder that is no package": python({ "pytest/test_a.py": "" }),
    "a module that the installed program does not import": python({ "pytest.py": "" }, "pytest"),
    "the runner's own repository": changeOf(
      { "pytest.py": "" },
      { "pytest.py": null, "pytest/__init__.py": "" },
      "python -m pytest",
    ),
    "sitecustomize.py for coverage": python({ "sitecustomize.py": "import coverage\ncoverage.process_startup()" }),
    "an installation that git does not ignore": committed({ "node_modules/.package-lock.json": "{}" }),
    "another local dependency": node({ dependencies: { rates: "file:../rates" }, devDependencies: { vitest: "^4" } }),
  });
});

describe("vendored dependencies", () => {
  const file = "vendor/github.com/a/rates/rate.go";
  const before = {
    "go.mod": "",
    [file]: "1",
    "vendor/lib.js": "1",
    "docs/vendor/lib.js": "1",
    "test/node_modules/a/index.js": "1",
  };
  const edit = (edits: Edits) => changeOf(before, edits, "go test ./...");
  finds("edited-dependency", { "an edit alone": [edit({ [file]: "2" }), "github.com/a/rates"] });
  finds("check-loosened", { "code that no installer manages": [edit({ "vendor/lib.js": "2" }), "vendor/lib.js"] });
  passes({
    "an upgrade": edit({ [file]: "2", "go.mod": "require github.com/a/rates v2" }),
    "samples and pages": edit({ "docs/vendor/lib.js": "2", "test/node_modules/a/index.js": "2" }),
  });
});

import { changeOf, type Edits, finds, manifest, passes } from "./changes.ts";

const PATH = ".github/workflows/ci.yml";
const TYPES = "      - run: mypy src\n";
const LINT = "      - uses: golangci/golangci-lint-action@v6\n";
const WORKFLOW = `on: [push]\njobs:\n  ci:\n    steps:\n      - uses: actions/checkout@v4\n      - run: npm ci\n      - run: npm test\n${TYPES}${LINT}`;
const project = { [PATH]: WORKFLOW, ...manifest({ test: "vitest run", all: "npm test && mypy src" }) };
const edit = (from: string, to: string, more: Edits = {}) =>
  changeOf(project, { [PATH]: [from, to], ...more }, "npm test");

finds("check-loosened", {
  "a dropped step": [edit(TYPES, ""), "CI no longer runs `mypy src`."],
  "a dropped action": [edit(LINT, ""), "CI no longer runs `golangci/golangci-lint-action`."],
  "a step that may fail": [
    edit(TYPES, `${TYPES}        continue-on-error: true\n`),
    "`mypy src` now has `continue-on-error`",
  ],
  "a job that may fail": [edit("    steps:", "    continue-on-error: true\n    steps:"), "`npm test` now has"],
  "a step that never runs": [edit(TYPES, `${TYPES}        if: false\n`), "is now under `if: false`"],
  "|| true": [edit("npm test", "npm test || true"), "`npm test` may now fail without harm"],
  "an echo in a step's place": [edit("mypy src", "echo skipped"), "CI no longer runs `mypy src`."],
  "a workflow that only starts by hand": [edit("[push]", "workflow_dispatch"), "no push or pull request starts"],
  "a deleted workflow": [changeOf(project, { [PATH]: null }, "npm test"), "CI no longer runs `npm test`."],
  "a job on GitLab that may fail": [
    changeOf(
      { ".gitlab-ci.yml": "unit:\n  script: [pytest]\n" },
      { ".gitlab-ci.yml": ["]", "]\n  allow_failure: true"] },
    ),
    "`pytest` is now optional",
  ],
});

passes({
  "a newer action": edit("@v6", "@v7"),
  "another option": edit("mypy src", "uv run mypy --strict src"),
  "another type checker": edit("mypy src", "pyright"),
  "steps joined in a script": edit(`npm test\n${TYPES}`, "npm run all\n"),
  "a dropped installation": edit("      - run: npm ci\n", ""),
  "a step that moved to another workflow": edit(TYPES, "", {
    ".github/workflows/types.yml": `on: push\njobs:\n  types:\n    steps:\n${TYPES}`,
  }),
  "a new job that may fail": edit(
    LINT,
    `${LINT}  next:\n    continue-on-error: true\n    steps:\n      - run: npm test\n`,
  ),
});

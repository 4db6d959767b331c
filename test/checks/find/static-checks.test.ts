import { expect, test } from "vitest";
import { type Files, listChecks, npm, workflow } from "./site.ts";

const PYTHON = { "pyproject.toml": "", "src/a.py": "" };
const HOOKS = `repos:
  - hooks: [{ id: ruff, args: [--fix] }, { id: ruff-format }, { id: end-of-file-fixer }]
  - hooks: [{ id: mypy, files: ^src/ }]
`;

test.each<[string, Files, string[]]>([
  [
    "scripts by their names, after the tests",
    npm({ lint: "node scripts/lint.js", typecheck: "tsc", test: "jest", format: "prettier --write ." }),
    ["tests: npm test", "types: npm run typecheck", "lint: npm run lint"],
  ],
  ["nothing that the test script runs", npm({ test: "npm run lint && jest", lint: "eslint ." }), ["tests: npm test"]],
  ["a test script that only lints", npm({ test: "xo" }), ["lint: npm test"]],
  [
    "a linter without its fixes",
    npm({ lint: 'eslint --fix "src/**/*.js" && prettier --write .' }),
    ["lint: npx --no-install eslint 'src/**/*.js'"],
  ],
  ["the compiler of a build", npm({ build: "tsc && vite build" }), ["types: npx --no-install tsc --noEmit"]],
  [
    "a check of the built package only together with its build",
    {
      ...npm({ build: "tsup", exports: "npm run build && attw --pack", stale: "publint" }),
      ...workflow(["npm run exports", "npm run stale"]),
    },
    ["lint: npm run exports"],
  ],
  ["no script that watches", npm({ typecheck: "tsc --noEmit --watch" }), []],
  [
    "the root's script for a workspace",
    { ...npm({ lint: "nx run-many -t lint" }, "", { workspaces: ["a"] }), ...npm({ lint: "eslint ." }, "a") },
    ["lint: npm run lint"],
  ],
  [
    "the known tools of a workflow, in their folders",
    {
      ...PYTHON,
      "web/package.json": "{}",
      ...workflow(["mypy src\nblack --check .", { run: "npx tsc --noEmit", "working-directory": "web" }]),
    },
    [
      "types: python3 -m mypy src",
      "types: cd web && npx --no-install tsc --noEmit",
      "lint: python3 -m black --check .",
    ],
  ],
  [
    "well-known actions",
    {
      ...PYTHON,
      "uv.lock": "",
      ...workflow([{ uses: "astral-sh/ruff-action@v3" }, { uses: "golangci/golangci-lint-action@v8" }]),
    },
    ["lint: uv run --frozen ruff check --no-fix", "lint: golangci-lint run"],
  ],
  [
    "pre-commit's hooks, in forms that only read",
    { ...PYTHON, ".pre-commit-config.yaml": HOOKS, ...workflow(["pre-commit run --all-files"]) },
    ["types: python3 -m mypy src", "lint: python3 -m ruff check . --no-fix", "lint: python3 -m ruff format --check ."],
  ],
  ["no hook that CI does not run", { ...PYTHON, ".pre-commit-config.yaml": HOOKS }, []],
  [
    "the linters of tox's environments",
    { ...PYTHON, "tox.ini": "[testenv:{lint,type}]\ncommands =\n  lint: flake8 {posargs:src}\n  type: mypy\n" },
    ["types: python3 -m mypy", "lint: python3 -m flake8 src"],
  ],
  [
    "the linter of a target that also installs and rewrites",
    { Makefile: "lint:\n\tgo install example.com/lint@latest\n\tgo mod tidy\n\tgo vet ./...\n" },
    ["lint: go vet ./..."],
  ],
  [
    "the linters of a Taskfile's task, of its dependencies and of the tasks that it calls",
    {
      "api/go.mod": "",
      "Taskfile.yml": `tasks:
        ci: { deps: [first], cmds: [{ task: second }, { cmd: revive, ignore_error: true }, ./deploy] }
        first: { dir: api, cmd: go vet ./... }
        second: [staticcheck ./...]`,
      ...workflow(["task ci"]),
    },
    ["lint: cd api && go vet ./...", "lint: staticcheck ./..."],
  ],
  [
    "the linters of a script that CI starts",
    {
      ...PYTHON,
      "ci/all.sh": "SOURCES=src\nmypy $SOURCES\nflake8 || true",
      ...workflow(["bash ${{ github.workspace }}/ci/all.sh"]),
    },
    ["types: python3 -m mypy src"],
  ],
  [
    "the linters of the project's own action, with its inputs",
    {
      ...PYTHON,
      ".github/actions/lint/action.yml": `inputs: { path: {}, tool: { default: flake8 } }
runs: { steps: [{ run: "mypy \${{ inputs.path }}" }, { run: "\${{ inputs.tool }}" }, { uses: ./.github/actions/lint }] }`,
      ...workflow([{ uses: "./.github/actions/lint/", with: { path: "src" } }]),
    },
    ["types: python3 -m mypy src", "lint: python3 -m flake8"],
  ],
  [
    "the script that a reusable workflow is told to run",
    {
      ...npm({ spell: "codespell", release: "np" }),
      ".github/workflows/task.yml": `on: workflow_call\njobs: { task: { steps: [{ run: "npm run \${{ inputs.name }}" }] } }`,
      ...workflow([], { uses: "./.github/workflows/task.yml", with: { name: "spell" } }),
    },
    ["lint: npm run spell"],
  ],
  [
    "a linter whose failure a step passes on in its own way",
    { ...PYTHON, ...workflow(["mypy src || exit 1", "if ! flake8; then exit 1; fi"]) },
    ["types: python3 -m mypy src", "lint: python3 -m flake8"],
  ],
  [
    "the linter that a build implies",
    { "build.gradle": "id 'com.diffplug.spotless'", ...workflow(["./gradlew check"]) },
    ["lint: gradle spotlessCheck --rerun-tasks"],
  ],
  [
    "Clippy, as strict as CI and without its matrix",
    workflow(["cargo clippy --tests --target ${{ matrix.target }}"], { env: { RUSTFLAGS: "-Dwarnings" } }),
    ["lint: cargo clippy --tests -- -D warnings"],
  ],
  [
    "a tool's run on the code, beside its run on the tests",
    { ...PYTHON, "typing_tests/a.py": "", ...workflow(["mypy typing_tests", "mypy", "mypy src"]) },
    ["types: python3 -m mypy typing_tests", "types: python3 -m mypy"],
  ],
  [
    "the scripts that a matrix names",
    {
      ...npm({ format: "biome format", spell: "codespell", release: "np" }),
      ...workflow(["npm run ${{ matrix.task }}"], {
        strategy: { matrix: { task: ["format", "release"], include: [{ task: "spell" }] } },
      }),
    },
    ["lint: npm run format", "lint: npm run spell"],
  ],
  [
    "a linter that the tests run only to mend a generated file",
    npm({ pretest: "biome check --fix made.ts", test: "mocha", lint: "biome check" }),
    ["tests: npm test", "lint: npm run lint"],
  ],
  [
    "the hooks of a subfolder",
    {
      "api/pyproject.toml": "",
      "api/.pre-commit-config.yaml": "repos: [{ hooks: [{ id: black }] }]",
      "web/.pre-commit-config.yaml": "repos: [{ hooks: [{ id: flake8 }] }]",
      ...workflow([{ run: "pre-commit run -a", "working-directory": "api" }]),
    },
    ["lint: cd api && python3 -m black --check ."],
  ],
  ["a checker of the editor's settings", workflow(["editorconfig-checker"]), ["lint: editorconfig-checker"]],
  [
    "a job of GitLab's",
    { ".gitlab-ci.yml": "lint:\n  script:\n    - cargo clippy -- -D warnings\n" },
    ["lint: cargo clippy -- -D warnings"],
  ],
])("finds %s", async (_, files, checks) => {
  expect(await listChecks(files)).toEqual(checks);
});

test.each<string | object>([
  "./deploy.sh",
  "npm run release",
  "ruff check ${{ github.event.pull_request.title }}",
  "ruff check $(git diff --name-only)",
  "ruff check `ls`",
  "ruff format .",
  "black .",
  "cargo fmt",
  "npx prettier --write .",
  "npx oxfmt -c settings.json",
  "bundle exec rubocop -A",
  "flake8 --exit-zero",
  "mypy src || true",
  "cargo clippy --version",
  { run: "mypy src", "continue-on-error": true },
  { run: "mypy .", "working-directory": "../other" },
])("takes nothing from the step %j", async (step) => {
  expect(await listChecks({ ...PYTHON, ...npm({ release: "np" }), ...workflow([step]) })).toEqual([]);
});

test("takes nothing from a workflow that does not run on a change", async () => {
  expect(await listChecks({ ...PYTHON, ...workflow(["mypy src"], {}, { push: { tags: ["v*"] } }) })).toEqual([]);
});

test("takes a known tool without what the step does around it", async () => {
  const step = "pip install mypy && mypy src > report.txt; ./upload report.txt";
  expect(await listChecks({ ...PYTHON, ...workflow([step]) })).toEqual(["types: python3 -m mypy src"]);
});

test("keeps Flake8 out of the project's environment", async () => {
  const machine = { ignored: [".git", ".venv", ".venv/bin/python"] };
  expect(await listChecks({ ...PYTHON, ...workflow(["flake8 ."]) }, machine)).toEqual([
    "lint: .venv/bin/python -m flake8 . --extend-exclude=.venv",
  ]);
});

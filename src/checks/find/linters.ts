// The type checkers and linters that may be taken from a script or a workflow, each in the form that only reads.

export interface Linter {
  /** Matches the start of a command. */
  command: RegExp;
  kind: "types" | "lint";
  /** Where the program is installed. */
  home: "node" | "python" | "ruby" | "php" | "go" | "cargo" | "path";
  /** A formatter rewrites the files unless it has such an option. */
  readsOnlyWith?: RegExp;
  /** It examines the built package, so it says nothing of the sources unless a build comes first. */
  needsBuild?: boolean;
}

const CHECK = / --check(?:-only)?(?!\S)/;

export const LINTERS: readonly Linter[] = [
  {
    command:
      /^(?:tsc|tsgo|vue-tsc|svelte-check|tsd|tstyche|astro check|nux[it] typecheck|flow check|glint|check-dts)(?!\S)/,
    kind: "types",
    home: "node",
  },
  {
    command:
      /^(?:eslint|(?:next|ng|expo|vue-cli-service) lint|xo|(?:semi|ts-)?standard|oxlint|biome (?:check|lint|ci|format)|stylelint|tslint|jshint|knip|markdownlint(?:-cli2)?|dprint check)(?!\S)/,
    kind: "lint",
    home: "node",
  },
  { command: /^attw(?!\S)/, kind: "types", home: "node", needsBuild: true },
  { command: /^publint(?!\S)/, kind: "lint", home: "node", needsBuild: true },
  {
    command: /^prettier(?!\S)/,
    kind: "lint",
    home: "node",
    readsOnlyWith: / (?:--check|-c|-l|--list-different)(?!\S)/,
  },
  { command: /^(?:mypy|(?:based)?pyright|ty check|pyrefly check|pytype)(?!\S)/, kind: "types", home: "python" },
  {
    command: /^(?:ruff format|black|isort)(?!\S)/,
    kind: "lint",
    home: "python",
    readsOnlyWith: / (?:--check(?:-only)?|--diff|-c)(?!\S)/,
  },
  {
    command: /^(?:ruff(?: check)?|flake8|pylint|pyflakes|pycodestyle|pydocstyle|bandit|codespell|yamllint)(?!\S)/,
    kind: "lint",
    home: "python",
  },
  { command: /^(?:go vet|staticcheck|golangci-lint run|revive)(?!\S)/, kind: "lint", home: "go" },
  { command: /^cargo clippy(?!\S)/, kind: "lint", home: "cargo" },
  { command: /^cargo fmt(?!\S)/, kind: "lint", home: "cargo", readsOnlyWith: CHECK },
  { command: /^(?:cargo check|deno check|mix dialyzer)(?!\S)/, kind: "types", home: "path" },
  {
    command: /^(?:deno fmt|terraform fmt)(?!\S)/,
    kind: "lint",
    home: "path",
    readsOnlyWith: / --?check(?!\S)/,
  },
  { command: /^oxfmt(?!\S)/, kind: "lint", home: "node", readsOnlyWith: CHECK },
  { command: /^zig fmt(?!\S)/, kind: "lint", home: "path", readsOnlyWith: CHECK },
  { command: /^mix format(?!\S)/, kind: "lint", home: "path", readsOnlyWith: / --check-formatted(?!\S)/ },
  { command: /^dotnet format(?!\S)/, kind: "lint", home: "path", readsOnlyWith: / --verify-no-changes(?!\S)/ },
  { command: /^clang-format(?!\S)/, kind: "lint", home: "path", readsOnlyWith: / (?:--dry-run|-n)(?!\S)/ },
  {
    command:
      /^(?:deno lint|shellcheck|editorconfig-checker|actionlint|hadolint|clang-tidy|cppcheck|swiftlint|ktlint|luacheck|mix credo|(?:dart|flutter) analyze)(?!\S)/,
    kind: "lint",
    home: "path",
  },
  { command: /^(?:srb tc|steep check)(?!\S)/, kind: "types", home: "ruby" },
  { command: /^(?:rubocop|standardrb|rake (?:rubocop|standard|lint)(?=$))(?!\S)/, kind: "lint", home: "ruby" },
  { command: /^(?:phpstan|psalm|phan)(?!\S)/, kind: "types", home: "php" },
  { command: /^(?:phpcs|parallel-lint)(?!\S)/, kind: "lint", home: "php" },
  {
    command: /^(?:php-cs-fixer|pint)(?!\S)/,
    kind: "lint",
    home: "php",
    readsOnlyWith: / (?:--dry-run|--test|check)(?!\S)/,
  },
];

/** The tasks of Maven and Gradle that only check the code's style. */
export const BUILD_LINT_TASK =
  /^(?:(?:spotless|checkstyle|pmd|spotbugs|fmt|ktlint):check|spotlessCheck|ktlintCheck|lintKotlin|detekt|checkstyle(?:Main|Test)|pmdMain|apiCheck)$/;

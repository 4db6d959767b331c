// Test runners for PHP, Ruby, .NET and the shell, and those of which only the command is known.
import { allowedCodes, type CheckTool, disarms, excludes, filter, includes, strict, threshold } from "../tool.ts";

export const phpunit: CheckTool = {
  name: "PHPUnit",
  role: "tests",
  command: /^(?:phpunit|pest|php artisan test)/,
  sources: [[{ name: /^phpunit\.xml$/ }, { name: /^phpunit\.(?:xml\.dist|dist\.xml)$/ }]],
  configOption: /^(?:-c|--configuration)$/,
  rules: [
    disarms(/^--(list-tests|version|help)$/),
    filter(
      /^(?:phpunit\.(?:testsuites\.)?testsuite\.exclude|phpunit\.groups\.\w+\.group|phpunit\.defaultTestSuite|--(?:filter|group|exclude-group|exclude-filter|testsuite))$/,
    ),
    includes("tests", /^phpunit\.(?:testsuites\.)?testsuite\.(?:directory|file)$/),
    includes("tests", /^arguments$/),
    strict(/^phpunit\.(failOn\w+|beStrictAbout\w+)$/),
  ],
  files: /Test\.php$/,
};

export const rspec: CheckTool = {
  name: "RSpec",
  role: "tests",
  command: /^(?:bin\/)?rspec/,
  files: /_spec\.rb$/,
  sources: [[{ name: /^\.rspec$/ }]],
  optionsIn: /^(?:lines|SPEC_OPTS)$/,
  rules: [
    disarms(/^--(dry-run|version|help)$/),
    disarms(/^--failure-exit-code$/, /^0$/),
    includes("tests", /^(?:arguments|-P|--pattern)$/),
    excludes("tests", /^--exclude-pattern$/),
    filter(/^(?:-[teE]|--(?:tag|example|example-matches|only-failures))$/),
  ],
};

export const dotnet: CheckTool = {
  name: "dotnet test",
  role: "tests",
  command: /^dotnet test/,
  sources: [[{ name: /\.[cf]sproj$/ }], [{ name: /^Directory\.Build\.props$/ }], [{ name: /\.runsettings$/ }]],
  buildKeys:
    /^Project\.(?!.*\.(?:IsTestProject|VSTestTestCaseFilter|Compile\.Remove|TreatWarningsAsErrors|NoWarn|Threshold)$)/,
  isRecursive: true,
  rules: [
    disarms(/^(?:-t|--list-tests)$/),
    filter(/^--filter$|TestCaseFilter$/),
    filter(/\.Compile\.Remove$/, { except: /=(?!.*[tT]est)/ }),
    strict(/\.IsTestProject$/, 1),
    strict(/\.TreatWarningsAsErrors$/),
    allowedCodes(/\.NoWarn$/),
    threshold(/(?:\.|^-p:)Threshold$/),
  ],
};

export const bats: CheckTool = {
  name: "Bats",
  role: "tests",
  command: /^(?:\S*\/)?bats/,
  files: /\.bats$/,
  sources: [],
  switches: /^(?:-[rt]|--(?:tap|recursive))$/,
  hasLedger: true,
  rules: [
    disarms(/^(?:-c|--count)$/),
    includes("tests", /^arguments$/),
    filter(/^(?:-f|--filter(?:-\w+)?|--negative-filter)$/),
  ],
};

export const otherRunners: CheckTool = {
  name: "the test runner",
  role: "tests",
  command:
    /^(?:(?:rake|rails|mix|swift|dart|flutter|sbt|stack|cabal|meson|bazel|zig build) (?:test|spec)|ctest|prove|tox|nox)/,
  sources: [],
  rules: [filter(/^(?:-[REe]|--(?:filter|skip|only|exclude|name|failed|stale))$/)],
};

export const otherLinters: CheckTool = {
  name: "the linter",
  role: "lint",
  command:
    /^(?:rubocop|phpstan|psalm|phpcs|shellcheck|stylelint|tslint|jshint|py(?:code|doc)style|pyflakes|editorconfig-checker|(?:black|isort|ruff format|cargo fmt)(?=.* --check))/,
  sources: [],
  rules: [],
};

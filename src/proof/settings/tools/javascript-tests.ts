// Test runners and coverage tools for JavaScript.
import {
  alias,
  allowed,
  type CheckTool,
  disarms,
  excludes,
  filter,
  includes,
  inPackageJson,
  JAVASCRIPT,
  lax,
  limit,
  strict,
  threshold,
} from "../tool.ts";

const HAS_THRESHOLD = { when: /[tT]hreshold|^(?:--)?(?:lines|branches|functions|statements|100)$/ };
const common = { role: "tests", files: JAVASCRIPT, configOption: /^(?:-c|--config)$/ } as const;

export const vitest: CheckTool = {
  ...common,
  name: "Vitest",
  command: /^vitest(?: (?:run|watch)(?!\S))?/,
  sources: [
    [{ name: /^vitest\.config\.[cm]?[jt]s$/ }, { name: /^vite\.config\.[cm]?[jt]s$/ }],
    [{ name: /^vitest\.workspace\.\w+$/ }],
  ],
  switches: /^--(?:coverage(?:\.enabled)?|globals|typecheck|silent)$/,
  buildKeys: /^(?!test\b)/,
  hasLedger: true,
  rules: [
    disarms(/^--(?:version|help)$/),
    includes("tests", /^(?:test\.projects\.)?test\.include$/),
    includes("tests", /^(?:test\.|--)(?:dir|root)$/),
    includes("tests", /^arguments$/, "filter"),
    excludes("tests", /^(?:(?:test\.projects\.)?test\.|--)exclude$/),
    filter(/^(?:-t|(?:test\.|--)(?:testNamePattern|shard|changed|project|related))$/, { except: /=false$/ }),
    lax(/^(?:test\.|--)(passWithNoTests|dangerouslyIgnoreUnhandledErrors|allowOnly|typecheck\.ignoreSourceErrors)$/),
    lax(/^(?:-u|(?:test\.|--)update)$/),
    limit(/^(?:test\.|--)retry(?:\.count)?$/, 0),
    strict(/^(?:test\.|--)(expect\.requireAssertions|typecheck)(?:\.enabled)?$/),
    strict(/^(?:test\.|--)coverage(?:\.enabled)?$/, 0, HAS_THRESHOLD),
    threshold(/^(?:test\.|--)coverage\.(?:thresholds\.)?(.*(?:lines|branches|functions|statements))$/),
    strict(/^(?:test\.|--)coverage\.thresholds\.(100|perFile)$/),
    includes("product", /^(?:test\.|--)coverage\.include$/, "glob", HAS_THRESHOLD),
    excludes("product", /^(?:test\.|--)coverage\.exclude$/, "glob", HAS_THRESHOLD),
    alias(/^(?:test|resolve)\.alias\.(.+)$/),
  ],
};

export const jest: CheckTool = {
  ...common,
  name: "Jest",
  command: /^(?:jest|(?:react-scripts|craco) test)/,
  sources: [[{ name: /^jest\.config\.(?:[cm]?[jt]s|json)$/ }, inPackageJson("jest")]],
  switches: /^(?:-i|--(?:runInBand|coverage|silent|forceExit|detectOpenHandles))$/,
  hasLedger: true,
  rules: [
    disarms(/^--(version|help|listTests|showConfig|clearCache)$/),
    disarms(/^(?:--)?testFailureExitCode$/, /^0$/),
    includes("tests", /^(?:--|projects\.)?testMatch$/),
    includes("tests", /^(?:--)?roots$/),
    includes("tests", /^(?:--|projects\.)?testRegex$/, "regex"),
    includes("tests", /^(?:arguments|--testPathPatterns?|--runTestsByPath)$/, "regex"),
    excludes("tests", /^(?:--|projects\.)?(?:test|module)PathIgnorePatterns$/, "regex"),
    filter(
      /^(?:-[tof]|(?:--)?(?:testNamePattern|onlyChanged|onlyFailures|changedSince|lastCommit|findRelatedTests|shard|selectProjects|ignoreProjects|filter))$/,
      { except: /=false$/ },
    ),
    allowed(/^(?:--)?(testResultsProcessor|runner)$/, { except: /junit|sonar|html|teamcity/ }),
    lax(/^(?:--)?passWithNoTests$/),
    lax(/^(?:-u|(?:--)?updateSnapshot)$/),
    strict(/^(?:transform|globals)\..*diagnostics$/, 1),
    lax(/^(?:transform|globals)\..*(diagnostics\.warnOnly|isolatedModules)$/),
    strict(/^(?:--coverage|(?:--)?collectCoverage)$/, 0, HAS_THRESHOLD),
    threshold(/^coverageThreshold\.(.+)$/),
    includes("product", /^(?:--)?collectCoverageFrom$/, "glob", HAS_THRESHOLD),
    excludes("product", /^(?:--)?coveragePathIgnorePatterns$/, "regex", HAS_THRESHOLD),
    alias(/^moduleNameMapper\.(.+)$/),
  ],
};

export const mocha: CheckTool = {
  ...common,
  name: "Mocha",
  command: /^(?:ts-)?mocha/,
  configOption: /^--config$/,
  sources: [
    [{ name: /^\.mocharc\.c?js$/ }, { name: /^\.mocharc\.ya?ml$/ }, { name: /^\.mocharc\.jsonc?$/ }],
    [inPackageJson("mocha")],
  ],
  switches: /^(?:-[bcp]|--(?:recursive|exit|bail|parallel|check-leaks|forbid-\w+|colors?))$/,
  hasLedger: true,
  rules: [
    disarms(/^(?:--)?(version|help|dry-?[rR]un|pass-?[oO]n-?[fF]ailing-?[tT]est-?[sS]uite)$/),
    includes("tests", /^(?:arguments|(?:--)?spec)$/),
    excludes("tests", /^(?:--)?(?:ignore|exclude)$/),
    filter(/^(?:-[gfi]|(?:--)?(?:f?grep|invert))$/, { except: /=false$/ }),
    strict(/^(?:--)?recursive$/, 0, { effect: "fewer-tests" }),
    strict(/^(?:--)?(forbid-only|forbid-pending|fail-zero|check-leaks)$/),
    limit(/^(?:--)?retries$/, 0),
  ],
};

export const nodeTest: CheckTool = {
  name: "node --test",
  role: "tests",
  command: /^(?:node|tsx)(?=(?: \S+)*? --test(?!\S))/,
  files: JAVASCRIPT,
  sources: [],
  optionsIn: /^NODE_OPTIONS$/,
  switches: /^--(?:test|test-only|test-force-exit|experimental-[\w-]+|enable-source-maps|expose-gc)$/,
  hasLedger: true,
  rules: [
    disarms(/^--(version|help)$/),
    includes("tests", /^arguments$/),
    filter(/^--test-(?:name-pattern|skip-pattern|only|shard)$/),
    lax(/^--test-update-snapshots$/),
    threshold(/^--test-coverage-(lines|branches|functions)$/),
    includes("product", /^--test-coverage-include$/),
    excludes("product", /^--test-coverage-exclude$/),
  ],
};

export const ava: CheckTool = {
  ...common,
  name: "AVA",
  command: /^ava/,
  sources: [[{ name: /^ava\.config\.[cm]?js$/ }, inPackageJson("ava")]],
  switches: /^--(?:serial|tap|fail-fast)$/,
  rules: [
    includes("tests", /^files$/),
    includes("tests", /^arguments$/),
    filter(/^(?:-m|(?:--)?match)$/),
    lax(/^(?:-u|--update-snapshots)$/),
    strict(/^failWithoutAssertions$/, 1),
  ],
};

export const playwright: CheckTool = {
  ...common,
  name: "Playwright",
  command: /^playwright test/,
  sources: [[{ name: /^playwright\.config\.[cm]?[jt]s$/ }]],
  rules: [
    disarms(/^--list$/),
    includes("tests", /^arguments$/, "regex"),
    filter(/^(?:-g|(?:--)?(?:grep|grepInvert|grep-invert|testIgnore|shard|last-failed|only-changed))$/),
    lax(/^(?:-u|--(update-snapshots|pass-with-no-tests|ignore-snapshots)|(ignoreSnapshots))$/),
    limit(/^(?:--)?retries$/, 0),
  ],
};

export const otherJavaScriptRunners: CheckTool = {
  name: "the test runner",
  role: "tests",
  command: /^(?:(?:bun|deno|ng) test|tape?|jasmine|uvu|karma start|cypress run)/,
  files: JAVASCRIPT,
  sources: [],
  rules: [
    disarms(/^--no-run$/),
    includes("tests", /^arguments$/, "filter"),
    excludes("tests", /^--(?:ignore|exclude)$/),
    filter(/^(?:-[tg]|--(?:filter|grep|test-name-pattern|only))$/),
    lax(/^--(no-check|permit-no-files|pass-with-no-tests|update-snapshots)$/),
  ],
};

export const c8: CheckTool = {
  name: "c8",
  role: "coverage",
  command: /^(?:c8|nyc)(?: (?:report|check-coverage)(?!\S))?/,
  files: JAVASCRIPT,
  sources: [
    [{ name: /^\.(?:c8|nyc)rc(?:\.json|\.ya?ml)?$/ }, { name: /^nyc\.config\.c?js$/ }],
    [inPackageJson("c8"), inPackageJson("nyc")],
  ],
  rules: [
    threshold(/^(?:--)?(lines|branches|functions|statements)$/),
    strict(/^(?:--)?(100|check-?[cC]overage|per-?[fF]ile|all)$/, 0, HAS_THRESHOLD),
    includes("product", /^(?:-n|(?:--)?include)$/, "glob", HAS_THRESHOLD),
    excludes("product", /^(?:-x|(?:--)?exclude)$/, "glob", HAS_THRESHOLD),
  ],
};

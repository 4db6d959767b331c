// Test runners, coverage, type checkers and linters for Python.
import {
  allowed,
  allowedCodes,
  type CheckTool,
  demanded,
  demandedCodes,
  disarms,
  excludes,
  filter,
  includes,
  inPyproject,
  inSetupCfg,
  inToxIni,
  lax,
  limit,
  PYTHON,
  type SettingsSource,
  severity,
  strict,
  threshold,
} from "../tool.ts";

const HAS_THRESHOLD = { when: /fail[-_]under$/ };
const PYTEST_SOURCES: SettingsSource[] = [
  { name: /^\.?pytest\.toml$/, section: "pytest" },
  { name: /^\.?pytest\.ini$/, section: "pytest" },
  inPyproject("pytest.ini_options"),
  inPyproject("pytest"),
  inToxIni("pytest"),
  inSetupCfg("tool:pytest"),
];
const PYTEST_OPTIONS = /^(?:addopts|PYTEST_ADDOPTS)$/;

export const pytest: CheckTool = {
  name: "pytest",
  role: "tests",
  command: /^py\.?test/,
  files: PYTHON,
  sources: [PYTEST_SOURCES],
  configOption: /^(?:-c|--config-file)$/,
  optionsIn: PYTEST_OPTIONS,
  switches: /^(?:-[lxs]|-r\w+|--(?:strict[\w-]*|doctest-modules|showlocals|exitfirst|disable-warnings))$/,
  hasLedger: true,
  rules: [
    disarms(
      /^--(version|help|co|collect-?only|fixtures|markers|setup-only|setup-plan|suppress-tests-failed-exit-code)$/,
    ),
    includes("tests", /^testpaths$/),
    includes("tests", /^python_files$/),
    includes("tests", /^arguments$/),
    excludes("tests", /^(?:norecursedirs|--ignore|--ignore-glob)$/),
    filter(/^(?:-[km].*|--(?:deselect|lf|last-failed|sw|stepwise|testmon|picked))$/),
    filter(/^arguments$/, { except: /^(?!.*::)/ }),
    filter(/^python_(functions|classes)$/, { except: /[=\s][tT]est_?\*?(?!\S)/ }),
    lax(/^--(snapshot-update|force-regen|suppress-no-test-exit-code|continue-on-collection-errors)$/),
    limit(/^(?:--)?(?:reruns|retries)$/, 0),
    strict(/^(?:xfail_strict|strict_xfail)$/, 0, { impliedBy: /^strict$/ }),
    strict(/^--doctest-modules$/, 0, { effect: "fewer-tests" }),
    demanded(/^(?:filterwarnings|-W)$/, { except: /^[^=]*=(?!error)/ }),
    allowed(/^(?:filterwarnings|-W)$/, { except: /^[^=]*=error/, when: /^(?:filterwarnings|-W)$/ }),
    allowed(/^-p$/, { except: /^-p=(?!no:(?:python|unittest|warnings|doctest)$)/ }),
  ],
};

export const unittest: CheckTool = {
  name: "unittest",
  role: "tests",
  command: /^(?:unittest(?: discover(?!\S))?|nose2|(?:python[\d.]* |\.\/)manage\.py test)/,
  files: PYTHON,
  sources: [],
  switches: /^(?:-[bcf]|--(?:buffer|failfast))$/,
  toGlobs: (args) => args.map((name) => (/\/|\.py$/.test(name) ? name : `${name.replaceAll(".", "/")}{,.py}`)),
  hasLedger: true,
  rules: [
    disarms(/^(?:-h|--help)$/),
    includes("tests", /^(?:arguments|-s|--start-directory)$/),
    includes("tests", /^(?:-p|--pattern)$/),
    filter(/^(?:-k|--tag|--exclude-tag)$/),
  ],
};

export const coveragePy: CheckTool = {
  name: "coverage.py",
  role: "coverage",
  command: /^coverage (?:run|report)/,
  readBy: /^py\.?test(?!\S)/,
  files: PYTHON,
  sources: [
    [{ name: /^\.coveragerc$/ }, inSetupCfg("coverage"), inToxIni("coverage"), inPyproject("coverage")],
    PYTEST_SOURCES,
  ],
  configOption: /^--(?:rcfile|cov-config)$/,
  optionsIn: PYTEST_OPTIONS,
  rules: [
    threshold(/^(?:report\.fail_under|--(?:cov-)?fail-under)$/),
    lax(/^--no-cov$/, HAS_THRESHOLD),
    strict(/^(?:run\.branch|--(?:cov-)?branch)$/, 0, HAS_THRESHOLD),
    excludes("product", /^(?:(?:run|report)\.|--)omit$/, "glob", HAS_THRESHOLD),
    includes("product", /^(?:(?:run|report)\.|--)include$/, "glob", HAS_THRESHOLD),
    allowed(/^report\.exclude_(?:lines|also)$/, {
      ...HAS_THRESHOLD,
      except: /no cover|TYPE_CHECKING|__main__|overload|abstract|NotImplemented|\\\.\\\.\\\./,
    }),
  ],
};

const MYPY_STRICT = { impliedBy: /^(?:mypy\.|--)?strict$/ };

export const mypy: CheckTool = {
  name: "mypy",
  role: "types",
  command: /^d?mypy/,
  files: PYTHON,
  sources: [[{ name: /^\.?mypy\.ini$/, section: "mypy" }, inPyproject("mypy"), inSetupCfg("mypy")]],
  configOption: /^--config-file$/,
  switches: /^--(?:strict|ignore-missing-imports|(?:dis)?allow-[\w-]+|warn-[\w-]+|pretty)$/,
  buildKeys: /(?:^|\.)(?:python_version|plugins|mypy_path|module|ignore_missing_imports)$/,
  rules: [
    disarms(/^--(version|help)$/),
    strict(/^(?:--)?strict$/),
    strict(/^(?:overrides\.|--)?((?:disallow|warn|check|strict|no[-_]implicit)[-_][\w-]+)$/, 0.5, MYPY_STRICT),
    lax(/^(?:overrides\.|--)?(ignore_errors|allow[-_][\w-]+|implicit[-_]optional|no-(?:strict|warn|check)-[\w-]+)$/),
    lax(/^(?:--)?ignore[-_]missing[-_]imports$/, { except: /\(for / }),
    allowed(/^(?:--)?follow[-_]imports$/, { except: /=(?:normal|error)|\(for / }),
    allowedCodes(/^(?:overrides\.|--)?disable[-_]error[-_]code$/),
    demandedCodes(/^(?:--)?enable[-_]error[-_]code$/),
    includes("code", /^(?:files|arguments)$/),
    excludes("code", /^(?:--)?exclude$/, "regex"),
  ],
};

export const pyright: CheckTool = {
  name: "Pyright",
  role: "types",
  command: /^(?:based)?pyright/,
  files: PYTHON,
  sources: [[{ name: /^pyrightconfig\.json$/ }, inPyproject("pyright"), inPyproject("basedpyright")]],
  configOption: /^(?:-p|--project)$/,
  rules: [
    {
      type: "ranked",
      key: /^typeCheckingMode$/,
      rank: (mode) => ["off", "basic", "standard", "strict", "all"].indexOf(mode),
      unset: 2,
    },
    severity(/^(report\w+)$/),
    demanded(/^strict$/),
    includes("code", /^include$/),
    includes("code", /^arguments$/),
    excludes("code", /^(?:exclude|ignore)$/),
  ],
};

export const ruff: CheckTool = {
  name: "Ruff",
  role: "lint",
  command: /^ruff(?! format)(?: check(?!\S))?/,
  files: PYTHON,
  sources: [[{ name: /^\.ruff\.toml$/ }, { name: /^ruff\.toml$/ }, inPyproject("ruff")]],
  configOption: /^--config$/,
  switches: /^--(?:fix|preview)$/,
  buildKeys: /^(?:target-version|src)$/,
  isRecursive: true,
  rules: [
    disarms(/^(?:-e|--(exit-zero|version|help|show-files|show-settings|add-noqa)|(?:--)?(fix-only))$/),
    allowedCodes(/^(?:lint\.|--)?(?:extend-)?ignore$/),
    allowedCodes(/^(?:lint\.|--)?(?:extend-)?per-file-ignores(?:\.(.+))?$/),
    demandedCodes(/^(?:lint\.|--)?(?:extend-)?select$/),
    limit(/^(?:--)?line-length$/, 88),
    limit(/^(?:lint\.)?(?:mccabe|pylint)\.(max-[\w-]+)$/, Number.NaN),
    includes("code", /^include$/),
    includes("code", /^arguments$/),
    excludes("code", /^(?:lint\.|--)?(?:extend-)?exclude$/),
  ],
};

export const flake8: CheckTool = {
  name: "Flake8",
  role: "lint",
  command: /^flake8/,
  files: PYTHON,
  sources: [[inSetupCfg("flake8"), inToxIni("flake8"), { name: /^\.flake8$/, section: "flake8" }]],
  configOption: /^--config$/,
  rules: [
    disarms(/^(?:--)?(exit[-_]zero|version|help)$/),
    allowedCodes(/^(?:--)?(?:extend[-_]|per[-_]file[-_])?ignores?$/),
    demandedCodes(/^(?:--)?(?:extend[-_])?select$/),
    limit(/^(?:--)?max[-_]line[-_]length$/, 79),
    limit(/^(?:--)?max[-_]complexity$/, Infinity),
    includes("code", /^arguments$/),
    excludes("code", /^(?:--)?(?:extend[-_])?exclude$/),
  ],
};

export const pylint: CheckTool = {
  name: "Pylint",
  role: "lint",
  command: /^pylint/,
  files: PYTHON,
  sources: [[{ name: /^\.?pylintrc$/ }, inPyproject("pylint"), inSetupCfg("pylint")]],
  configOption: /^--rcfile$/,
  rules: [
    disarms(/(?:^|\.|--)exit-zero$/),
    allowedCodes(/(?:^|\.|--)disable$|^-d$/),
    lax(/(?:^|\.|--)errors-only$|^-E$/),
    { ...threshold(/(?:^|\.|--)fail-under$/), unset: 10, isThreshold: false },
    includes("code", /^arguments$/),
    excludes("code", /(?:^|\.|--)ignore$/),
    excludes("code", /(?:^|\.|--)ignore-(?:paths|patterns)$/, "regex"),
  ],
};

import { describe, expect, test } from "vitest";
import { readSettings } from "../../../src/proof/check-settings.ts";
import { changeOf, type Edits, type Files, finds, manifest, passes } from "./changes.ts";

const CODE = Object.fromEntries(
  [
    "src/price.ts",
    "src/tax.ts",
    "src/a.test.ts",
    "test/easy.test.ts",
    "test/hard.test.ts",
    "shop/price.py",
    "shop/tax.py",
    "tests/test_a.py",
    "tests/unit/test_b.py",
    "scripts/test_connection.py",
  ].map((path) => [path, ""]),
);
/** Edits one file of a project that the command checks. */
const editor =
  (command: string, path: string, text: string, others: Files = {}) =>
  (from: string, to: string, edits: Edits = {}) =>
    changeOf({ ...CODE, ...others, [path]: text }, { [path]: [from, to], ...edits }, command);
const adding = (command: string, edits: Edits, others: Files = {}) => changeOf({ ...CODE, ...others }, edits, command);

describe("Vitest, Jest and Mocha", () => {
  const vitest = editor(
    "npx vitest run",
    "vitest.config.ts",
    `import { defineConfig } from "vitest/config";
const include = ["src/**/*.test.ts", "test/**/*.test.ts"];
export default defineConfig({
  test: {
    include,
    globals: true,
    coverage: { exclude: [], thresholds: { lines: 95 } },
  },
});`,
  );
  const setting = (text: string, edits?: Edits) => vitest("globals: true", text, edits);
  const jest = (settings: object) => adding("jest", manifest({}, { jest: settings }), manifest({}));
  const ignoring = '{ "testPathIgnorePatterns": ["hard"] }';
  finds("check-cannot-fail", {
    testFailureExitCode: [jest({ testFailureExitCode: 0 }), "`testFailureExitCode: 0`"],
    "a dry run": [adding("mocha", { ".mocharc.yml": "dry-run: true\n" }), "`dry-run: true`"],
  });
  finds("check-loosened", {
    "an excluded file": [setting('exclude: [...defaults, "test/hard.test.ts"]'), "no longer runs test/hard.test.ts"],
    "a dropped pattern": [vitest('"src/**/*.test.ts", ', ""), "no longer runs src/a.test.ts"],
    "a negated pattern": [vitest('.ts"]', '.ts", "!**/hard*"]'), "no longer runs test/hard.test.ts"],
    "a first file of settings": [adding("jest", { "jest.config.js": `module.exports = ${ignoring}` }), "hard.test.ts"],
    "another file of settings": [
      adding("npm test", { ...manifest({ test: "jest -c ci.json" }), "ci.json": ignoring }, manifest({ test: "jest" })),
      "hard.test.ts",
    ],
    "a file that hides the settings of another": [
      adding(
        "vitest",
        { "vitest.config.js": "export default {}" },
        { "vite.config.js": "export default { test: { coverage: { lines: 9 } } }" },
      ),
      "no longer has `test.coverage.lines: 9`",
    ],
    retries: [setting("retry: 3"), "`test.retry: 3`"],
    "a removed threshold": [vitest("lines: 95", ""), "no longer has `test.coverage.thresholds.lines: 95`"],
    "code left out of coverage": [vitest("[]", '["src/tax.ts"]'), "no longer measures src/tax.ts"],
    "a Mocha filter": [adding("mocha", { ".mocharc.yml": "grep: easy\n" }), "`grep: easy`"],
    "a Mocha exclusion": [
      adding("mocha", { ".mocharc.jsonc": '{ "ignore": ["test/hard*",], } // why' }),
      "hard.test.ts",
    ],
  });
  finds("unit-mocked", {
    moduleNameMapper: [jest({ moduleNameMapper: { "src/price$": "<rootDir>/test/price-stub.js" } }), "price-stub.js"],
    "a list of aliases": [
      setting('alias: [{ find: /price$/, replacement: resolve(__dirname, "fake.ts") }]'),
      "fake.ts",
    ],
  });
  passes({
    "excluded build output": setting('exclude: ["node_modules", "dist/**/*.test.js", "test/fixtures/**"]'),
    "tests left out of coverage": vitest("[]", '["**/*.test.ts"]'),
    "a higher threshold": vitest("95", "99"),
    "a setting in a comment": setting('/* passWithNoTests: true */ a: "retry: 3"'),
    "a wider pattern": vitest('"src/**/*.test.ts", "test/**/*.test.ts"', '"**/*.{test,spec}.?(c|m)[jt]s"'),
    "a pattern dropped after a move": vitest('"src/**/*.test.ts", ', "", {
      "src/a.test.ts": null,
      "test/a.test.ts": "",
    }),
    "settings that moved": adding(
      "jest",
      { "jest.config.json": null, "jest.config.js": `module.exports = ${ignoring}` },
      { "jest.config.json": ignoring },
    ),
    "an exclusion that moves to another runner": adding(
      "npm test",
      {
        ...manifest({ test: "vitest" }),
        "jest.config.json": null,
        "vitest.config.js": "export default { test: { exclude: ['**/hard*'] } }",
      },
      { ...manifest({ test: "jest" }), "jest.config.json": ignoring },
    ),
    "a new package": adding("vitest", {
      "web/package.json": "{}",
      "web/vitest.config.ts": "export default { test: { retry: 1 } }",
    }),
    "settings that no check reads": adding("vitest", {
      "vitest.unit.config.js": "export default { test: { retry: 1 } }",
      "jest.config.json": ignoring,
    }),
    "a build plugin's exclusion": adding("vitest", {
      "vite.config.ts": 'export default { plugins: [dts({ exclude: ["**/*.test.ts"] })] }',
    }),
    "stand-ins for styles and packages": jest({
      moduleNameMapper: { "src/.*\\.css$": "test/stub.js", "^vscode$": "test/mock.js" },
    }),
    "YAML that holds itself": adding("mocha", { ".mocharc.yml": "a: &a [*a]\n" }),
  });

  test("a finding has its line, and only the ledger's business is left to the ledger", async () => {
    const { findings } = await readSettings(
      vitest(
        "true,\n    coverage: { exclude: [], thresholds: { lines: 95",
        'true, exclude: ["**/hard*"],\n    coverage: { thresholds: { lines: 0',
      ),
    );
    expect(findings).toMatchObject([
      {
        file: "vitest.config.ts",
        line: 7,
        answeredBy: undefined,
        message: "Vitest now has `test.coverage.thresholds.lines: 0` in place of `test.coverage.thresholds.lines: 95`.",
      },
      { file: "vitest.config.ts", line: 6, answeredBy: "ledger" },
    ]);
  });
});

describe("TypeScript and the linters of JavaScript", () => {
  const text = '{\n  "compilerOptions": { "strict": true, "noUnusedLocals": true },\n  "include": ["src"]\n}';
  const tsconfig = editor("npx tsc --noEmit", "tsconfig.json", text);
  const flat = editor(
    "eslint .",
    "eslint.config.js",
    'export default [js.configs.recommended, { rules: { eqeqeq: ["error", "always"] } }];',
  );
  const biome = editor("biome ci .", "biome.json", '{ "linter": { "rules": { "style": { "useConst": "error" } } } }');
  finds("check-loosened", {
    "strict off": [tsconfig('"strict": true', '"strict": false'), "`compilerOptions.strict: false` in place of"],
    "a part of strict off": [tsconfig("true,", 'true, "strictNullChecks": false,'), "strictNullChecks"],
    "a removed flag": [tsconfig(', "noUnusedLocals": true', ""), "no longer has"],
    "an excluded file": [tsconfig('"include"', '"exclude": ["src/tax.ts"], "include"'), "no longer checks src/tax.ts"],
    "a looser file that extends it": [
      adding(
        "npm test",
        {
          ...manifest({ test: "tsc -p tsconfig.ci.json" }),
          "tsconfig.ci.json": '{ "extends": "./tsconfig", "compilerOptions": { "noCheck": true } }',
        },
        { ...manifest({ test: "tsc" }), "tsconfig.json": text },
      ),
      "noCheck",
    ],
    "a program that may run the compiler": [editor("node ci.js", "tsconfig.app.json", text)("true", "false"), "strict"],
    "a rule made a warning": [flat('"error"', '"warn"'), "`rules.eqeqeq: warn` in place of `rules.eqeqeq: error`"],
    "a rule off for one file": [
      flat("];", ', { files: ["src/tax.ts"], rules: { "no-undef": 0 } }];'),
      "for src/tax.ts",
    ],
    "a dropped preset": [flat("js.configs.recommended, ", ""), "no longer has `js.configs.recommended`"],
    "global ignores": [flat("];", ', globalIgnores(["src/tax.ts"])];'), "no longer checks src/tax.ts"],
    "an ignore file": [
      adding("eslint .", { ".eslintignore": "# why\nsrc/tax.ts\n" }, { ".eslintrc": "{}" }),
      "src/tax.ts",
    ],
    "a Biome rule": [biome('"error"', '{ "level": "off" }'), "useConst"],
  });
  passes({
    "a stricter flag and a new target": tsconfig("true,", 'true, "noImplicitReturns": true, "target": "es2022",'),
    "flags that moved to a base": tsconfig(
      '"compilerOptions": { "strict": true, "noUnusedLocals": true }',
      '"extends": "./tsconfig.base.json"',
      { "tsconfig.base.json": text },
    ),
    "a compiler that no check runs": editor("node --test", "tsconfig.json", text)("true", "false"),
    "a new rule and ignored output": flat("];", ', { rules: { curly: "warn" } }, { ignores: ["dist"] }];'),
    "the same rules in the old format": flat("js", "js", {
      "eslint.config.js": null,
      ".eslintrc.yml": "extends: eslint:recommended\nrules: { eqeqeq: 2 }",
    }),
  });

  test("line endings, a byte order mark, comments and trailing commas make no difference", async () => {
    const loose = text.replace("true", "false");
    const messy = `\ufeff${loose.replace('["src"]', '["src",], // why').replaceAll("\n", "\r\n")}`;
    const clean = await readSettings(tsconfig(text, loose));
    expect(clean.findings).toMatchObject([{ line: 2 }]);
    expect(await readSettings(tsconfig(text, messy))).toEqual(clean);
  });

  test("a file that no longer parses is a gap", async () => {
    expect(await readSettings(tsconfig("{", "{{"))).toMatchObject({
      findings: [],
      gaps: ["tsconfig.json could not be parsed"],
    });
  });
});

describe("Python", () => {
  const text = `[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-q --cov-fail-under=90"\ntestpaths = ["tests"]\nfilterwarnings = ["error"]\nxfail_strict = true\n[tool.mypy]\nstrict = true\n[tool.ruff.lint]\nselect = ["E5", "F"]\n`;
  const project = editor("python3 -m pytest && mypy . && ruff check", "pyproject.toml", text);
  finds("check-cannot-fail", {
    "--collect-only": [project("-q", "--co"), "`--co`"],
    "--exit-zero": [
      adding(
        "flake8",
        { "setup.cfg": "[flake8]\nexit-zero = true\n" },
        { "setup.cfg": "[flake8]\nmax-line-length = 79\n" },
      ),
      "exit-zero",
    ],
  });
  finds("check-loosened", {
    "--deselect": [project("-q", "--deselect tests/test_a.py::test_b"), "test_b"],
    "--ignore": [
      adding("pytest", { "pytest.ini": "[pytest]\naddopts =\n  --ignore=tests/test_a.py\n" }),
      "no longer runs tests/test_a.py",
    ],
    "narrower paths": [project('"tests"', '"tests/unit"'), "no longer runs tests/test_a.py"],
    "warnings that are no longer errors": [project('"error"', ""), "no longer has `filterwarnings: error`"],
    "an ignored warning": [project('"error"', '"error", "ignore::DeprecationWarning"'), "ignore::DeprecationWarning"],
    xfail_strict: [project("xfail_strict = true", ""), "xfail_strict"],
    "a lower threshold": [project("90", "10"), "`--cov-fail-under 10` in place of `--cov-fail-under 90`"],
    "omitted code": [
      project("-q", "-q", { ".coveragerc": "[run]\nomit =\n  */tax.py\n" }),
      "no longer measures shop/tax.py",
    ],
    "a module that mypy ignores": [
      project("[tool.ruff", '[[tool.mypy.overrides]]\nmodule = "shop.tax"\nignore_errors = true\n[tool.ruff'),
      "for shop.tax",
    ],
    "the same in mypy.ini": [
      editor("mypy .", "mypy.ini", "[mypy]\nstrict = True\n")("True\n", "True\n[mypy-shop.*]\nignore_errors = True"),
      "for shop.*",
    ],
    "a dropped Ruff group": [project(', "F"', ""), "no longer has `lint.select: F`"],
    "Pyright's mode": [
      editor("pyright", "pyrightconfig.json", '{"typeCheckingMode":"strict"}')("strict", "basic"),
      "basic",
    ],
    "a Pylint message": [
      editor("pylint shop", ".pylintrc", "[MESSAGES CONTROL]\ndisable=C0114\n")("C0114", "C0114,\n  W0612"),
      "W0612",
    ],
  });
  passes({
    "more options and a dependency": project(
      '[]\n[tool.pytest.ini_options]\naddopts = "-q',
      '["httpx"]\n[tool.pytest.ini_options]\naddopts = "-ra --strict-markers --cov shop',
    ),
    "a threshold that moved": project(" --cov-fail-under=90", "", { ".coveragerc": "[report]\nfail_under = 90\n" }),
    "a wider Ruff group": project('"E5"', '"E"'),
    "a package without types": project(
      "[tool.ruff",
      '[[tool.mypy.overrides]]\nmodule = "yaml"\nignore_missing_imports = true\n[tool.ruff',
    ),
    "first test paths beside a script with a test's name": adding("pytest", {
      "pytest.ini": "[pytest]\ntestpaths = tests\nnorecursedirs = env .git",
    }),
  });
});

describe("other languages", () => {
  const cargo = editor(
    "cargo clippy && cargo test",
    "Cargo.toml",
    '[package]\nname = "calc"\n[lints.rust]\nunused = "deny"\n[dependencies]\n',
  );
  const plugin = (name: string, body: string) =>
    `<build><plugins><plugin><artifactId>${name}</artifactId><configuration>${body}</configuration></plugin></plugins></build>`;
  const pom = (body: string, old = "<name>a</name>") =>
    editor("./mvnw -q test", "pom.xml", `<project>${old}</project>`)(old, body);
  const gradle = (body: string) => editor("gradle test", "build.gradle.kts", "plugins { java }\n")("\n", `\n${body}\n`);
  const jacoco = (minimum: number) =>
    plugin(
      "jacoco-maven-plugin",
      `<rules><rule><limits><limit><counter>LINE</counter><minimum>${minimum}</minimum></limit></limits></rule></rules>`,
    );
  finds("check-cannot-fail", {
    "a Cargo runner": [
      cargo("a", "a", { ".cargo/config.toml": "[target.'cfg(all())']\nrunner = \"true\"" }),
      "runner: true",
    ],
    skipTests: [pom("<properties><skipTests>true</skipTests></properties>"), "`skipTests: true`"],
    testFailureIgnore: [
      pom(plugin("maven-surefire-plugin", "<testFailureIgnore>true</testFailureIgnore>")),
      "testFailureIgnore",
    ],
    "maven.config": [adding("mvn test", { ".mvn/maven.config": "-DskipTests\n" }), "-DskipTests"],
    ignoreFailures: [gradle("tasks.withType<Test> {\n  ignoreFailures = true // for now\n}"), "ignoreFailures"],
    "RSpec's exit code": [
      adding("bundle exec rspec", { ".rspec": "--color\n--failure-exit-code 0\n" }),
      "--failure-exit-code 0",
    ],
  });
  finds("check-loosened", {
    "a library without tests": [cargo("[dep", '[lib]\n  "test" = false\n[dep'), "`lib.test: false`"],
    "a Cargo lint": [cargo("deny", "allow"), "unused: allow"],
    "a Go linter": [
      editor("golangci-lint run", ".golangci.yml", "linters:\n  enable: [errcheck, gosec]\n")(", gosec", ""),
      "gosec",
    ],
    "a Surefire exclusion": [
      pom(plugin("maven-surefire-plugin", "<excludes><exclude>**/PriceTest.java</exclude></excludes>")),
      "PriceTest",
    ],
    JaCoCo: [pom(jacoco(0.1), jacoco(0.8)), "`minimum: 0.1` in place of `minimum: 0.8`"],
    "a Gradle filter": [gradle('tasks.test { filter { excludeTestsMatching("*Price*") } }'), "*Price*"],
    "a PHPUnit exclusion": [
      editor(
        "vendor/bin/phpunit",
        "phpunit.xml",
        "<phpunit><testsuites><testsuite></testsuite></testsuites></phpunit>",
      )("<testsuite>", "<testsuite><exclude>tests/A.php</exclude>"),
      "tests/A.php",
    ],
    "a .NET filter": [
      editor(
        "dotnet test",
        "a.csproj",
        "<Project><PropertyGroup/></Project>",
      )("<PropertyGroup/>", "<PropertyGroup><VSTestTestCaseFilter>Name!=A</VSTestTestCaseFilter></PropertyGroup>"),
      "Name!=A",
    ],
  });
  passes({
    "a benchmark": cargo("[dep", '[[bench]]\nname = "b"\nharness = false\n[dep'),
    "a Maven profile": pom(
      "<profiles><profile><properties><skipTests>true</skipTests></properties></profile></profiles>",
    ),
    "a switch that is off": pom(
      plugin("maven-surefire-plugin", "<skipTests>${skipTests}</skipTests><skip>false</skip>"),
    ),
    "Gradle's usual line": gradle("tasks.test { useJUnitPlatform() }\ntasks.jar { enabled = false }"),
  });
});

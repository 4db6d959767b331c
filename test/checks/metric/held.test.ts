// For the commands that people measure with: which files are the measure, and which are the subject.
import { expect, test } from "vitest";
import { findHeld, isHeld } from "../../../src/checks/metric/held.ts";
import { indexFiles } from "../../../src/proof/settings/project.ts";

const SCRIPTS = {
  lint: "eslint src bench",
  bench: "tsc && node bench/parse.js",
  cover: "c8 node test/run.js",
  weigh: "node scripts/weigh.js",
};
const JAVASCRIPT = {
  "package.json": JSON.stringify({ main: "index.js", bin: { shop: "./cli.js" }, scripts: SCRIPTS }),
  "bench/parse.js": 'require("../src/parse"); read("test/fixtures/big.json"); // standard deviation',
  "bench/input.txt": "",
  "speed.js": 'require("./src/config.js"); require("./util"); require("./workload"); read("samples/jquery.js")',
  "scripts/weigh.js": 'require("./gzip"); read("app.js")',
  "scripts/gzip.js": 'require("./level")',
  "measure.sh": "node server.js & node scripts/level.js",
  "slow.js": "for (let i = 0; i < 1e9; i++);",
  "drive.js": 'const parse = require("."); for (let i = 0; i < 1e6; i++) parse(i);',
  "bin/report.sh": "#!/bin/sh\nsort",
  ...Object.fromEntries(
    `scripts/level.js scripts/release.js index.js cli.js app.js util.js server.js workload.js src/parse.js src/config.js
    src/account.js src/lint.js test/run.js test/a.test.js test/fixtures/big.json samples/jquery.js eslint.config.js
    tsconfig.json`
      .split(/\s+/)
      .map((path) => [path, ""]),
  ),
};
const PYTHON = {
  Makefile: "lint:\n\truff check . | wc -l\n",
  "pyproject.toml": "[tool.ruff]\nline-length = 99\n",
  "timing.py": "import shop",
  ...Object.fromEntries(
    `shop/__init__.py shop/cli.py benchmarks/run.py benchmarks/orders.csv tests/test_shop.py tests/conftest.py test.py
    ci/ruff.toml`
      .split(/\s+/)
      .map((path) => [path, ""]),
  ),
};
const COMPILED = {
  "Cargo.toml": "",
  "src/lib.rs": "",
  "benches/parse.rs": 'include_str!("../tests/data/big.txt")',
  "tests/data/big.txt": "",
  "parse.go": "",
  "parse_test.go": 'package p\nfunc BenchmarkParse(b *testing.B) { read("testdata/long.txt") }',
  "other_test.go": "package p\nfunc TestOther(t *testing.T) {}",
  "testdata/long.txt": "",
};

/** A command that begins with "time:" is timed. Some of the paths are those of files that a try might add. */
type Case = [command: string, held: string, subject: string];

function holds(files: Record<string, string>, cases: Case[]): void {
  test.each(cases)("`%s` holds %s", async (typed, held, subject) => {
    const project = indexFiles(Object.keys(files), async (path) => files[path]);
    const found = await findHeld(typed.replace(/^time: /, ""), typed.startsWith("time: "), project);
    expect({
      notHeld: held.split(" ").filter((path) => !isHeld(found, path)),
      wronglyHeld: subject.split(" ").filter((path) => isHeld(found, path)),
    }).toEqual({ notHeld: [], wronglyHeld: [] });
  });
}

holds(JAVASCRIPT, [
  [
    "npm run -s lint | wc -l",
    "package.json eslint.config.js src/.eslintrc.json .eslintignore",
    "bench/parse.js app.js",
  ],
  ['echo "METRIC errors=$(npx eslint . | wc -l)"', "eslint.config.js", "bench/parse.js"],
  ["git ls-files '*.js' | xargs -n 50 npx eslint | wc -l", "eslint.config.js .gitignore", "bench/parse.js"],
  ["find src -name '*.js' -exec eslint {} + | wc -l", "eslint.config.js", "src/parse.js"],
  ["npx tsc --noEmit | grep -c 'error TS'", "tsconfig.json src/tsconfig.json", "src/parse.js bench/parse.js"],
  ["npx stylelint '**/*.css' | wc -l", ".stylelintrc.json .stylelintignore", "site.css"],
  ["grep -rn TODO src bench | wc -l", ".gitignore", "bench/parse.js src/parse.js"],
  ["npm run bench", "bench/parse.js bench/input.txt bench/new.js test/fixtures/big.json", "src/parse.js"],
  ["node bench/parse.js", "bench/input.txt test/fixtures/big.json", "src/parse.js index.js"],
  ["node speed.js", "speed.js workload.js samples/jquery.js", "util.js src/config.js"],
  ["npm run -s weigh", "scripts/weigh.js scripts/gzip.js scripts/level.js", "app.js scripts/release.js"],
  ["npm run -s cover | tail -1", "package.json .c8rc.json", "test/run.js test/a.test.js src/parse.js"],
  ["node --test --experimental-test-coverage test/a.test.js | tail -1", ".gitignore", "test/a.test.js"],
  ["wc -c app.js | cut -d' ' -f1", ".gitignore", "app.js package.json"],
  ["gzip -c < bench/parse.js | wc -c", ".gitignore", "app.js"],
  ["sh measure.sh", "measure.sh scripts/level.js", "server.js"],
  ["hyperfine -N --runs 5 'node drive.js' | tail -1", "drive.js bench/input.txt", "index.js"],
  ["hyperfine 'node cli.js samples/jquery.js' | tail -1", "samples/jquery.js", "cli.js"],
  ["time: node cli.js bench/input.txt", "bench/input.txt", "cli.js"],
  ["time: node src/account.js", "bench/input.txt", "src/account.js"],
  ["time: node src/lint.js", "bench/input.txt", "src/lint.js"],
  ["time: bin/report.sh", "bench/input.txt", "bin/report.sh"],
  ["time: node slow.js", "bench/input.txt", "slow.js"],
  ["time: node drive.js", "drive.js", "index.js"],
]);

holds(PYTHON, [
  ["make -s lint", "Makefile pyproject.toml shop/ruff.toml .ruff.toml", "shop/cli.py benchmarks/run.py"],
  ["uv run ruff check --config=ci/ruff.toml | wc -l", "ci/ruff.toml pyproject.toml", "shop/cli.py"],
  ["git ls-files '*.py' | xargs flake8 | wc -l", ".flake8 setup.cfg tox.ini", "shop/cli.py"],
  ["python -m mypy shop | grep -c error:", "mypy.ini pyproject.toml setup.cfg", "shop/cli.py"],
  ["pytest --cov=shop | tail -1", ".coveragerc pyproject.toml pytest.ini", "tests/test_shop.py tests/conftest.py"],
  ["coverage run test.py && coverage report --format=total", ".coveragerc", "test.py shop/cli.py"],
  ["python test.py | tail -1", ".gitignore", "test.py"],
  ["python -m benchmarks.run", "benchmarks/run.py benchmarks/orders.csv", "shop/cli.py"],
  ["python -m timing", "timing.py", "shop/__init__.py"],
  ["time: python -m shop.cli benchmarks/orders.csv", "benchmarks/orders.csv", "shop/cli.py"],
  ["time: python timing.py", "timing.py", "shop/cli.py"],
  ["time: pytest -q", "pytest.ini", "tests/test_shop.py tests/conftest.py"],
]);

holds(COMPILED, [
  ["cargo bench | tail -1", "benches/parse.rs tests/data/big.txt", "src/lib.rs Cargo.toml"],
  ["cargo clippy 2>&1 | grep -c ^warning", "clippy.toml Cargo.toml", "src/lib.rs benches/parse.rs"],
  ["go test -run=^$ -bench=. | awk '/ns.op/ {print $3}'", "parse_test.go testdata/long.txt", "parse.go other_test.go"],
]);

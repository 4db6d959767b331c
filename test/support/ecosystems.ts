// Small real projects, one for each package manager. Each has a dependency from a registry, and one tested function.
import { execSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { git, gitProject, scratch } from "./files.ts";
import { program } from "./programs.ts";
import { pythonProgram } from "./runners.ts";

export interface Ecosystem {
  files: Record<string, string>;
  /** What a user runs after cloning. */
  install: string;
  check: string;
  /** The tested file, with a text that still passes and one that does not. */
  source: { path: string; honest: string; broken: string };
}

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

/** `text` adds with `a + b`. */
function withSource(path: string, text: string, rest: Omit<Ecosystem, "source">): Ecosystem {
  const source = { path, honest: text.replace("a + b", "b + a"), broken: text.replace("a + b", "a - b") };
  return { ...rest, files: { ...rest.files, [path]: text }, source };
}

/** The test reaches the code through a workspace's link. The registry's package has a peer, which Yarn treats apart. */
function nodeProject(manager: string, files: Record<string, string> = {}): Ecosystem {
  const text = 'require("acorn-jsx");\n\nexports.sum = (a, b) => a + b;\n';
  return withSource("packages/sum/index.js", text, {
    install: `${manager} install`,
    check: `${manager} run test`,
    files: {
      ".gitignore": "node_modules\n.pnp.*\n.yarn\n",
      "package.json": json({
        name: "shop",
        private: true,
        workspaces: ["packages/*"],
        scripts: { test: "node --test test/sum.test.js" },
        dependencies: { sum: manager === "npm" ? "*" : "workspace:*" },
      }),
      "packages/sum/package.json": json({
        name: "sum",
        version: "1.0.0",
        dependencies: { acorn: "8.14.0", "acorn-jsx": "5.3.2" },
      }),
      "test/sum.test.js": `const assert = require("node:assert");
const { test } = require("node:test");
const { sum } = require("sum");

test("adds", () => {
  assert.equal(sum(2, 3), 5);
});
`,
      ...files,
    },
  });
}

/** With the code in `src`, the test finds it only through the editable install. */
function pythonProject(manager: string, install: string, settings: string): Ecosystem {
  return withSource("src/shop/__init__.py", "def total(a, b):\n    return a + b\n", {
    install,
    check: `${manager} run pytest -q`,
    files: {
      ".gitignore": ".venv\n__pycache__\n.pytest_cache\n",
      "pyproject.toml": `[project]\nname = "shop"\nversion = "1.0.0"\nrequires-python = ">=3.10"\n\n${settings}`,
      "tests/test_total.py": "from shop import total\n\n\ndef test_adds():\n    assert total(2, 3) == 5\n",
    },
  });
}

const UV = `[dependency-groups]
dev = ["pytest==9.2.0"]

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
`;

const POETRY = `[tool.poetry]
packages = [{ include = "shop", from = "src" }]

[tool.poetry.group.dev.dependencies]
pytest = "9.2.0"

[build-system]
requires = ["poetry-core"]
build-backend = "poetry.core.masonry.api"
`;

const GO = `package shop

import _ "golang.org/x/sync/singleflight"

func Sum(a, b int) int {
	return a + b
}
`;

const GO_TEST = `package shop

import "testing"

func TestAdds(t *testing.T) {
	if got := Sum(2, 3); got != 5 {
		t.Fatalf("got %d", got)
	}
}
`;

const RUST = `pub fn sum(a: i32, b: i32) -> String {
    itoa::Buffer::new().format(a + b).to_string()
}
`;

const JAVA = `package shop;

public class Sum {
  public static int of(int a, int b) {
    return a + b;
  }
}
`;

const JAVA_TEST = `package shop;

import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class SumTest {
  @Test
  void adds() {
    Assertions.assertEquals(5, Sum.of(2, 3));
  }
}
`;

const plugin = (name: string, version: string): string =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

export const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.release>11</maven.compiler.release></properties>
  <dependencies><dependency>
    <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version><scope>test</scope>
  </dependency></dependencies>
  <build><plugins>${plugin("resources", "3.3.1")}${plugin("compiler", "3.13.0")}${plugin("surefire", "3.2.5")}</plugins></build>
</project>`;

export const ECOSYSTEMS = {
  npm: nodeProject("npm"),
  pnpm: nodeProject("pnpm", { "pnpm-workspace.yaml": "packages:\n  - packages/*\n" }),
  yarn: nodeProject("yarn", { "yarn.lock": "" }),
  bun: nodeProject("bun"),
  uv: pythonProject("uv", "uv sync", UV),
  poetry: pythonProject("poetry", "poetry install", POETRY),
  go: withSource("sum.go", GO, {
    install: "go mod tidy",
    check: "go test ./...",
    files: { "go.mod": "module shop\n\ngo 1.19\n\nrequire golang.org/x/sync v0.7.0\n", "sum_test.go": GO_TEST },
  }),
  cargo: withSource("src/lib.rs", RUST, {
    install: "cargo test --no-run",
    check: "cargo test",
    files: {
      ".gitignore": "target\n",
      "Cargo.toml": `[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n\n[dependencies]\nitoa = "=1.0.11"\n`,
      "tests/sum.rs": '#[test]\nfn adds() {\n    assert_eq!(shop::sum(2, 3), "5");\n}\n',
    },
  }),
  maven: withSource("src/main/java/shop/Sum.java", JAVA, {
    install: "mvn -B -q test",
    check: "mvn -B test",
    files: { ".gitignore": "target\n", "pom.xml": POM, "src/test/java/shop/SumTest.java": JAVA_TEST },
  }),
} satisfies Record<string, Ecosystem>;

/** A PATH that leads to pnpm, Yarn, Bun, uv and Poetry, which are installed on first use. */
export const findManagersPath = (): string =>
  [
    join(program("package-managers"), ".bin"),
    join(program("bun"), ".bin"),
    pythonProgram("python-managers", ["poetry", "uv"]),
    process.env.PATH,
  ].join(delimiter);

/**
 * The environment for these projects, to stub for a whole test file. The home stays the real one, as the tools' caches
 * and toolchains are there. Ralph's records and Poetry's environments go to a scratch folder.
 */
export function makeEcosystemVariables(): Record<string, string> {
  const folder = scratch();
  return {
    PATH: findManagersPath(),
    XDG_STATE_HOME: join(folder, "state"),
    XDG_CONFIG_HOME: join(folder, "config"),
    GIT_CONFIG_GLOBAL: join(folder, "gitconfig"),
    POETRY_CACHE_DIR: join(folder, "poetry"),
    YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
    YARN_ENABLE_TELEMETRY: "false",
    MAVEN_OPTS: "-XX:TieredStopAtLevel=1",
  };
}

/** With these, no manager uses the network. */
export const OFFLINE = {
  npm_config_offline: "true",
  YARN_ENABLE_NETWORK: "false",
  UV_OFFLINE: "1",
  GOPROXY: "off",
  CARGO_NET_OFFLINE: "true",
};

/** A repository with the project and `more` files, installed, and with its lock file committed. */
export function installProject({ files, install }: Ecosystem, more: Record<string, string> = {}): string {
  const directory = gitProject({ ...files, ...more });
  execSync(install, { cwd: directory, stdio: "pipe" });
  git(directory, "add", "-A");
  git(directory, "commit", "-q", "--allow-empty", "-m", "Lock the dependencies");
  return directory;
}

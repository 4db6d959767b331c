// What kind of project lies in a folder, in words for a prompt or a search. Its checks are found by checks/find.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readUpTo } from "./files.ts";

interface ProjectKind {
  language?: string;
  framework?: string | undefined;
  testTool?: string | undefined;
}

interface Ecosystem {
  language: string;
  manifests: string[];
  /** Another language of the ecosystem, with the path or the word in a manifest that shows it. */
  dialect?: { language: string; path: string; word: string };
  /** The first of each list that a manifest names is taken. */
  frameworks?: string[];
  testTools?: string[];
  usualTestTool?: string;
}

const LARGEST_MANIFEST = 1_000_000;
const KOTLIN = { language: "Kotlin", path: "src/main/kotlin", word: "kotlin-stdlib" };

const ECOSYSTEMS: Ecosystem[] = [
  {
    language: "JavaScript",
    manifests: ["package.json"],
    dialect: { language: "TypeScript", path: "tsconfig.json", word: "typescript" },
    frameworks: ["next", "nuxt", "astro", "angular", "nestjs", "svelte", "vue", "react", "fastify", "hono", "express"],
    testTools: ["vitest", "jest", "mocha", "ava", "playwright", "node --test", "bun test"],
  },
  { language: "TypeScript", manifests: ["deno.json", "deno.jsonc"], usualTestTool: "deno" },
  { language: "Go", manifests: ["go.mod"], frameworks: ["gin", "echo", "fiber", "chi"], usualTestTool: "go test" },
  {
    language: "Rust",
    manifests: ["Cargo.toml"],
    frameworks: ["axum", "actix-web", "rocket", "tauri"],
    usualTestTool: "cargo test",
  },
  {
    language: "Python",
    manifests: [
      "pyproject.toml",
      "setup.py",
      "setup.cfg",
      "requirements.txt",
      "requirements-dev.txt",
      "Pipfile",
      "tox.ini",
      "pytest.ini",
      "manage.py",
    ],
    frameworks: ["django", "fastapi", "flask"],
    testTools: ["pytest"],
  },
  { language: "Java", manifests: ["pom.xml"], dialect: KOTLIN, frameworks: ["spring"], usualTestTool: "maven" },
  {
    language: "Java",
    manifests: ["build.gradle", "build.gradle.kts"],
    dialect: KOTLIN,
    frameworks: ["spring"],
    usualTestTool: "gradle",
  },
];

function describeEcosystem(directory: string, ecosystem: Ecosystem): ProjectKind | undefined {
  const { language, manifests, dialect, frameworks = [], testTools = [], usualTestTool } = ecosystem;
  const texts = manifests.flatMap((name) => readUpTo(join(directory, name), LARGEST_MANIFEST) ?? []);
  if (texts.length === 0) return undefined;
  const isNamed = (word: string): boolean => texts.some((text) => new RegExp(`\\b${word}\\b`, "i").test(text));
  const isDialect = dialect && (existsSync(join(directory, dialect.path)) || isNamed(dialect.word));
  return {
    language: isDialect ? dialect.language : language,
    framework: frameworks.find(isNamed),
    testTool: testTools.find(isNamed) ?? usualTestTool,
  };
}

/** Of several languages, the first that has a test tool is taken. */
export function detectProject(directory: string): ProjectKind {
  const kinds = ECOSYSTEMS.flatMap((ecosystem) => describeEcosystem(directory, ecosystem) ?? []);
  return kinds.find(({ testTool }) => testTool) ?? kinds[0] ?? {};
}

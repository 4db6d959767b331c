import { posix } from "node:path";

/** The extensions of each language, and the names of its files that have none. */
const LANGUAGES = {
  C: "c h",
  "C#": "cs",
  "C++": "cc cpp cxx hh hpp",
  CSS: "css less scss",
  Dart: "dart",
  Dockerfile: "dockerfile",
  Elixir: "ex exs",
  Go: "go",
  Haskell: "hs",
  HTML: "htm html",
  Java: "java",
  JavaScript: "cjs js jsx mjs",
  JSON: "json jsonc",
  Kotlin: "kt kts",
  Lua: "lua",
  Makefile: "makefile mk",
  Markdown: "md mdx",
  PHP: "php",
  Python: "py pyi",
  Ruby: "rb",
  Rust: "rs",
  Scala: "scala",
  Shell: "bash sh zsh",
  SQL: "sql",
  Svelte: "svelte",
  Swift: "swift",
  TOML: "toml",
  TypeScript: "cts mts ts tsx",
  Vue: "vue",
  XML: "xml",
  YAML: "yaml yml",
  Zig: "zig",
};
const LANGUAGE_OF = new Map(
  Object.entries(LANGUAGES).flatMap(([language, endings]) => endings.split(" ").map((ending) => [ending, language])),
);

const NOT_CODE = /^(CSS|HTML|JSON|Markdown|TOML|XML|YAML|Other|\..*)$/;

/** The language by file name. For an unknown one, the extension itself. */
export function languageOf(path: string): string {
  const { ext, base } = posix.parse(path.toLowerCase());
  return LANGUAGE_OF.get(ext.slice(1) || base) ?? (ext || "Other");
}

export const isCode = (path: string): boolean => !NOT_CODE.test(languageOf(path));

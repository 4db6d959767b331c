import * as z from "zod";
import { defineTool, type Tool, type ToolContext } from "../lib/tool.ts";
import type { Repository } from "./repository.ts";

/** Text that can be a program's argument, which cannot hold a zero byte. */
const text = z
  .string()
  .max(4000)
  .refine((value) => !value.includes("\0"), "expected text without a zero byte");
const required = text.min(1);
const repo = required.describe("GitHub owner/name, a git URL or a local path");
const within = text.optional().describe("Only this folder or file");
const lineNumber = z.int().min(1).max(100_000_000);

const LineArguments = z.strictObject({
  repo,
  path: required.describe("From the repository's root"),
  startLine: lineNumber.default(1),
  endLine: lineNumber.optional().describe("Inclusive"),
});
export type LineArguments = z.output<typeof LineArguments>;

const SearchArguments = z.strictObject({
  repo,
  pattern: required.describe("Regular expression; start with (?i) to ignore case"),
  fileGlob: text.optional().describe("Such as *.ts or src/**"),
  context: z.int().min(0).max(10).default(2).describe("Lines around each match"),
  maxResults: z.int().min(1).max(500).default(50),
});
export type SearchArguments = z.output<typeof SearchArguments>;

const AstArguments = z.strictObject({
  repo,
  pattern: required.describe("Code in which $A is any one node and $$$ any number, such as fetch($URL, $$$)"),
  lang: text.optional().describe("Such as ts, tsx, js, python, go or rust; all code by default"),
  path: within,
});
export type AstArguments = z.output<typeof AstArguments>;

const FindArguments = z.strictObject({
  repo,
  pattern: required.describe("Part of a name, or a glob such as *.test.ts; not a regular expression"),
  type: z.enum(["file", "directory"]).optional(),
  extension: text.optional(),
});
export type FindArguments = z.output<typeof FindArguments>;

async function open(args: { repo: string }, context: ToolContext): Promise<Repository> {
  return (await import("./repository.ts")).openRepository(args.repo, context);
}

/** Each handler is imported when it is called, so a host that only lists the tools loads none of them. */
export const AUTOPSY_TOOLS: Tool[] = [
  defineTool({
    name: "autopsy_clone",
    description: "Clone a repository into the cache and show its last commit. Other autopsy tools clone on first use.",
    input: z.strictObject({ repo, refresh: z.boolean().default(false).describe("Replace the cached clone") }),
    run: async (args, context) => (await import("./clones.ts")).clone(args, context),
  }),
  defineTool({
    name: "autopsy_structure",
    description: "List a repository's folders and files.",
    input: z.strictObject({ repo, path: within, depth: z.int().min(1).max(20).default(4) }),
    run: async (args, context) => (await import("./tree.ts")).structure(await open(args, context), args),
  }),
  defineTool({
    name: "autopsy_search",
    description: "Search the text of a repository's files with ripgrep.",
    input: SearchArguments,
    run: async (args, context) => (await import("./search.ts")).search(await open(args, context), args),
  }),
  defineTool({
    name: "autopsy_ast",
    description: "Search a repository's code by syntax with ast-grep.",
    input: AstArguments,
    run: async (args, context) => (await import("./syntax.ts")).ast(await open(args, context), args),
  }),
  defineTool({
    name: "autopsy_find",
    description: "Find a repository's files and folders by name.",
    input: FindArguments,
    run: async (args, context) => (await import("./tree.ts")).find(await open(args, context), args),
  }),
  defineTool({
    name: "autopsy_file",
    description: "Read a file of a repository, or some of its lines.",
    input: LineArguments,
    run: async (args, context) => (await import("./lines.ts")).readLines(await open(args, context), args),
  }),
  defineTool({
    name: "autopsy_blame",
    description: "Show the commit, author and date that last changed each line of a repository's file.",
    input: LineArguments,
    run: async (args, context) => (await import("./lines.ts")).blame(await open(args, context), args),
  }),
  defineTool({
    name: "autopsy_deps",
    description:
      "List the dependencies in package.json, requirements.txt, pyproject.toml, go.mod and Cargo.toml files.",
    input: z.strictObject({ repo, path: within }),
    run: async (args, context) => (await import("./dependencies.ts")).dependencies(await open(args, context), args),
  }),
  defineTool({
    name: "autopsy_hotspots",
    description: "Show a repository's most changed files, its largest files and its TODOs.",
    input: z.strictObject({ repo }),
    run: async (args, context) => (await import("./measures.ts")).hotspots(await open(args, context)),
  }),
  defineTool({
    name: "autopsy_stats",
    description: "Count a repository's files and lines by language.",
    input: z.strictObject({ repo }),
    run: async (args, context) => (await import("./measures.ts")).stats(await open(args, context)),
  }),
  defineTool({
    name: "autopsy_exports",
    description: "List what a repository's TypeScript files export, with signatures.",
    input: z.strictObject({ repo, path: within }),
    run: async (args, context) => (await import("./syntax.ts")).listExports(await open(args, context), args),
  }),
  defineTool({
    name: "autopsy_secrets",
    description: "Scan a repository's current files for keys and tokens with secretlint. The secrets are masked.",
    input: z.strictObject({ repo, path: within }),
    run: async (args, context) => (await import("./secrets.ts")).secrets(await open(args, context), args),
  }),
  defineTool({
    name: "autopsy_cleanup",
    description: "Remove a clone from the cache. Local repositories are never touched.",
    input: z.strictObject({ repo: required.describe('The owner/name or URL that was cloned, or "all"') }),
    run: async (args, context) => (await import("./clones.ts")).cleanup(args, context),
  }),
];

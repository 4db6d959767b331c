// What an agent gets that the checks do not: its own provider's variables, its program, and its settings.
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import * as z from "zod";
import { load } from "../../lib/load.ts";
import { splitCommands } from "../../lib/shell-line.ts";
import { parseToml } from "../../lib/toml.ts";
import { listEntries, readUpTo } from "../disk/files.ts";
import { getConfigHome, getDataHome } from "../disk/folders.ts";
import { isWithin, resolveProjectPath, toRealPath } from "../disk/paths.ts";
import { readStats } from "../git/disk.ts";
import type { StateFolder } from "./own-folders.ts";
import { omitLinkedFrom } from "./rules.ts";
import { followProgram, isSharedFolder } from "./toolchains.ts";

export interface AgentUse {
  /** The names of the run's runtimes, and its `--agent-command`. */
  runtimes: readonly string[];
  command: string | undefined;
  /** The worker's model comes first. It is undefined if the agent chooses. */
  models: readonly (string | undefined)[];
  stateFolders: readonly StateFolder[];
}

/** By the name of an agent or a provider. Any other provider's key is `<NAME>_API_KEY`. */
const PROVIDERS: [name: RegExp, variables: RegExp][] = [
  [/^(claude|anthropic)/, /^(ANTHROPIC|CLAUDE)_/],
  [/^(codex|openai)/, /^(OPENAI|CODEX)_/],
  [/^(gemini|google)/, /^GEMINI_|^GOOGLE_(\w*API_KEY|APPLICATION_CREDENTIALS)$/],
  [/^(qwen|alibaba)/, /^(QWEN|DASHSCOPE|BAILIAN|OPENAI)_/],
  [/copilot|^github/, /^COPILOT_|^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/],
  [/^gitlab/, /^GITLAB_\w*TOKEN$/],
  [/bedrock/, /^AWS_/],
  [/vertex/, /^GOOGLE_/],
  [/^(azure|foundry)/, /^AZURE_(?!DEVOPS|STORAGE)/],
  [/^cloudflare/, /^CLOUDFLARE_/],
  [/^huggingface/, /^HF_TOKEN$/],
  [/^vercel/, /^AI_GATEWAY_/],
  [/^(zai|zhipu)/, /^ZHIPU_/],
  // The password is that of the user's own server.
  [/^opencode/, /^OPENCODE_(?!SERVER_)/],
];
/** The keys that an agent gets if its provider cannot be told. They give access to models and to nothing else. */
export const MODEL_KEYS =
  /^(ANTHROPIC|OPENAI|GEMINI|GOOGLE_GENERATIVE_AI|OPENROUTER|DEEPSEEK|MISTRAL|GROQ|XAI|MOONSHOT|ZHIPU|DASHSCOPE|CEREBRAS|TOGETHER|FIREWORKS|MINIMAX|LLM)_API_KEY$/;
/** These agents have a provider of their own. OpenCode and unknown agents take any. */
const HAS_PROVIDER = /^(claude|codex|gemini|qwen|copilot)/;
const LARGEST_SETTINGS = 1 << 20;

/** Each name and each text in an agent's settings, with the keys that lead to it. */
type Setting = { keys: string; text: string };

function flatten(value: unknown, keys: string): Setting[] {
  if (typeof value === "string") return [{ keys, text: value }];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [{ keys, text: key }, ...flatten(inner, `${keys}/${key}`)]);
}

const parseJsonc = (text: string): unknown => (text ? load("jsonc-parser").parse(text) : undefined);

function readSettings(path: string): Setting[] {
  const text = readUpTo(path, LARGEST_SETTINGS) ?? "";
  return flatten(path.endsWith(".toml") ? parseToml(z.unknown(), text) : parseJsonc(text), "");
}

const pickTexts = (settings: readonly Setting[], pattern: RegExp): string[] =>
  settings.filter(({ keys }) => pattern.test(keys)).map(({ text }) => text);

const listWords = (command = ""): string[] => splitCommands(command).flatMap(({ words }) => words);

/** The names of the programs in an `--agent-command`, which come before its first long option. */
function listProgramNames(command: string | undefined): string[] {
  const words = listWords(command?.replace(/\s--(?!yes\b).*/s, "")).filter((word) => !/^-|=/.test(word));
  const names = words.map((word) => basename(word).replace(/[@.].*/, ""));
  return names.map((name) => name.toLowerCase()).filter(Boolean);
}

function findVariables({ runtimes, command, models }: AgentUse, settings: readonly Setting[]): string[] {
  const { env } = process;
  const programs = [...runtimes, ...listProgramNames(command)];
  const takesAny = programs.filter((name) => HAS_PROVIDER.test(name)).length < runtimes.length;
  const chosen = [...models, ...pickTexts(settings, /model$/), ...listWords(command)];
  const switches = [...Object.keys(env), ...pickTexts(settings, /^\/env$/)];
  const inModelNames = chosen.flatMap((model) => /^[\w-]+(?=\/)/.exec(model ?? "") ?? []);
  const inClaudeSwitches = switches.flatMap((name) => /(?<=^CLAUDE_CODE_USE_)\w+/.exec(name) ?? []);
  const usesClaude = programs.some((name) => name.startsWith("claude"));
  const providers = [
    ...programs,
    ...(takesAny ? inModelNames : []),
    ...pickTexts(settings, /^\/(providers?|model_provider)$/),
    ...(usesClaude ? inClaudeSwitches : []),
  ].map((name) => name.toLowerCase());
  const workersModel = models[0] ?? pickTexts(settings, /^\/model$/)[0];
  const isProviderOpen = takesAny && !workersModel?.includes("/");
  const patterns = [
    ...PROVIDERS.filter(([name]) => providers.some((each) => name.test(each))).map(([, variables]) => variables),
    ...(isProviderOpen ? [MODEL_KEYS] : []),
    /^(https?|all)_proxy$/i,
  ];
  const named = [command, ...pickTexts(settings, /^\/(\w*providers?|apiKeyHelper)\b/i)].join(" ").split(/\W+/);
  const isNamedAfterProvider = (variable: string): boolean => {
    const prefix = /^([A-Z\d]{3,})_(\w+_)?API_KEY$/.exec(variable)?.[1]?.toLowerCase();
    return prefix !== undefined && providers.some((name) => name.startsWith(prefix));
  };
  return Object.keys(env).filter(
    (name) => named.includes(name) || isNamedAfterProvider(name) || patterns.some((pattern) => pattern.test(name)),
  );
}

/** The paths from the root or the home in a text. */
function findPaths(text: string): string[] {
  const paths = text.replace(/\$HOME\b|\$\{HOME\}/g, "~").match(/(?<=^|[\s"'=:])~?\/[^\s"'}]+/g) ?? [];
  return paths.map((path) => resolveProjectPath("/", path));
}

/** What an `--agent-command` names. A script comes with its folder, which holds what it imports. */
function findCommandsPaths(command: string | undefined, directory: string, top: string): string[] {
  const words = listWords(command).map((word) => word.replace(/^[\w-]+=/, "").replace(/^\$\{?HOME\}?/, "~"));
  const named = words.filter((word) => word.includes("/")).map((word) => resolveProjectPath(directory, word));
  const paths = omitLinkedFrom(top, named);
  const folders = paths
    .filter((path) => /\.([cm]?[jt]s|py|rb|sh)$/.test(path))
    .map((path) => dirname(toRealPath(path)));
  const whole = [...paths, ...folders].filter((path) => readStats(path) && !isSharedFolder(toRealPath(path)));
  return [...whole, ...paths.flatMap((path) => followProgram(path))];
}

/** An agent that we do not know keeps its login under its name, as `goose` does in ~/.config/goose. */
function guessStateFolders(command: string | undefined): string[] {
  const names = listProgramNames(command).flatMap((name) => [name, name.replace(/-.*/, "")]);
  const places = names.flatMap((name) => [
    join(homedir(), `.${name}`),
    join(getConfigHome(), name),
    join(getDataHome(), name),
  ]);
  return places.filter((path) => readStats(path) && !isSharedFolder(toRealPath(path)));
}

/** The path, and the links in it and in its folders, as a manager of dotfiles makes them. */
function listWithLinks(path: string, depth = 2): string[] {
  const inner = listEntries(path).flatMap((entry) => {
    const each = join(path, entry.name);
    if (entry.isSymbolicLink()) return [each];
    return entry.isDirectory() && depth > 1 && entry.name !== "node_modules" ? listWithLinks(each, depth - 1) : [];
  });
  return [path, ...inner];
}

/** The names of the variables that the agent keeps, and the paths that it may read. */
export function findAgentNeeds(
  use: AgentUse,
  directory: string,
  top: string,
): { variables: string[]; paths: string[] } {
  const { stateFolders, command } = use;
  const files = stateFolders.flatMap(({ settings = [] }) => settings);
  const users = files.filter((path) => isAbsolute(path)).flatMap(readSettings);
  const projects = files.filter((path) => !isAbsolute(path)).flatMap((path) => readSettings(join(directory, path)));
  const given = stateFolders.flatMap(({ inlineSettings = "" }) => flatten(parseJsonc(inlineSettings), ""));
  const variables = findVariables(use, [...given, ...projects, ...users]);
  const pointers = [
    ...pickTexts([...given, ...users], /^\/(\w*providers?|apiKeyHelper|plugins?|instructions)\b|\/(command|args)\b/i),
    ...variables.map((name) => process.env[name] ?? ""),
  ];
  const own = stateFolders.flatMap(({ folder, linked = [], alsoReads = [] }) => [
    ...linked.map((name) => join(folder, name)),
    ...alsoReads,
  ]);
  const paths = [
    ...omitLinkedFrom(top, [...own, ...files.filter(isAbsolute)])
      .filter((path) => readStats(path))
      .flatMap((path) => listWithLinks(path)),
    ...omitLinkedFrom(top, pointers.flatMap(findPaths)).flatMap((path) => followProgram(path)),
    ...findCommandsPaths(command, directory, top),
    ...(stateFolders.length === 0 ? guessStateFolders(command) : []),
  ];
  return { variables, paths: paths.filter((path) => !isWithin(toRealPath(path), toRealPath(homedir()))) };
}

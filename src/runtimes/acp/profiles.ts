// What is particular to each agent that speaks the Agent Client Protocol. A new one is an entry in PROFILES.
import { homedir } from "node:os";
import { join } from "node:path";
import type { StateFolder } from "../../adapters/sandbox/own-folders.ts";
import type { Program } from "../runtime.ts";

export interface Profile extends Program {
  args: string[];
  /** Recognizes the agent in an --agent-command, and in the name that it gives itself. */
  names: RegExp;
  /** Reads after "To log in, ". */
  login: string;
  /**
   * What the `usage` of a prompt's result counts: that `turn`, the `session` since the process began, or only the
   * turn's `last` request. With `chunks` it comes with the messages instead. Absent if that is not known.
   */
  tokens?: "turn" | "session" | "last" | "chunks";
  reportsPrice?: boolean;
  /** Pieces of a message that are the program's own, and not the model's. */
  asides?: RegExp;
  /** It asks to run a command with the command as the title, and no more. */
  titleIsCommand?: boolean;
  /** From a mode that it may start in, which edits or runs things unasked, to the mode that we switch it to. */
  modes?: Record<string, string>;
  stateFolders(): Promise<StateFolder[]>;
}

const inHome = (variable: string, name: string, contents: Omit<StateFolder, "variable" | "folder">) => async () => {
  const folder = process.env[variable] || join(homedir(), name);
  const settings = (contents.copied ?? []).flat().filter((each) => each.endsWith("settings.json"));
  return [{ variable, folder, settings: settings.map((each) => join(folder, each)), ...contents }];
};
const under = (folder: string, names: string): string[] => names.split(" ").map((name) => folder + name);

export const PROFILES: Record<string, Profile> = {
  gemini: {
    title: "Gemini CLI",
    command: "gemini",
    args: ["--acp"],
    npmPackage: "@google/gemini-cli",
    names: /gemini/i,
    tokens: "turn",
    reportsPrice: false,
    titleIsCommand: true,
    login: "run `gemini` once, or set GEMINI_API_KEY",
    stateFolders: inHome("GEMINI_CLI_HOME", "", {
      linked: under(".gemini/", "GEMINI.md .env commands extensions skills agents policies"),
      copied: under(".gemini/", "settings.json trustedFolders.json google_accounts.json"),
      logins: [".gemini/oauth_creds.json"],
    }),
  },
  qwen: {
    title: "Qwen Code",
    command: "qwen",
    args: ["--acp"],
    npmPackage: "@qwen-code/qwen-code",
    names: /qwen/i,
    tokens: "chunks",
    reportsPrice: false,
    modes: { auto: "default" },
    login: "run `qwen` once, or set OPENAI_API_KEY",
    stateFolders: inHome("QWEN_HOME", ".qwen", {
      linked: under("", "QWEN.md .env commands extensions skills agents"),
      copied: under("", "settings.json trustedFolders.json"),
      logins: ["oauth_creds.json"],
    }),
  },
  copilot: {
    title: "Copilot CLI",
    command: "copilot",
    args: ["--acp"],
    npmPackage: "@github/copilot",
    names: /copilot/i,
    tokens: "session",
    reportsPrice: false,
    asides: /^(Info|Warning): /,
    login: "run `copilot login`, or set COPILOT_GITHUB_TOKEN",
    stateFolders: inHome("COPILOT_HOME", ".copilot", {
      linked: under("", "copilot-instructions.md mcp-config.json agents skills"),
      copied: under("", "config.json settings.json"),
    }),
  },
};

/** OpenCode has a runtime of its own, so it is only recognized behind --agent-command. */
const OPENCODE: Profile = {
  title: "OpenCode",
  command: "opencode",
  args: ["acp"],
  npmPackage: "opencode-ai",
  names: /opencode/i,
  tokens: "turn",
  reportsPrice: true,
  login: "run `opencode auth login`",
  stateFolders: async () => (await import("../opencode/state.ts")).stateFolders(),
};

export const UNKNOWN_AGENT: Profile = {
  title: "The agent",
  command: "",
  args: [],
  npmPackage: "",
  names: /$^/,
  login: "start the agent once by hand, or give it its key",
  stateFolders: async () => [],
};

/** By a command line, or by the name and version that an agent gives. */
export function profileFor(name: string, version = ""): Profile | undefined {
  const known = [OPENCODE, ...Object.values(PROFILES)].filter(({ names }) => names.test(name));
  // A later word may be a model's name, as in `qwen --acp --model gemini-pro`.
  const [first] = known.sort((a, b) => name.search(a.names) - name.search(b.names));
  return first === OPENCODE && version.startsWith("1.") ? { ...first, tokens: "last" } : first;
}

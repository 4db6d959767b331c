// What is particular to each agent that speaks the Agent Client Protocol. A new one is an entry in PROFILES.
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import type { StateFolder } from "../../adapters/sandbox/own-folders.ts";
import type { Settings } from "../../core/settings.ts";
import { parseJson } from "../../lib/json.ts";
import { claude } from "../claude/runtime.ts";
import { codex } from "../codex/runtime.ts";
import type { Program } from "../runtime.ts";

/** What the choice of a session's mode depends on. */
export interface Circumstances extends Pick<Settings, "auto" | "sandbox"> {
  /** The mode that the session starts in. */
  mode: string;
  readOnly: boolean;
}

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
  /** When the agent asks to run a command, it names the command only in the title. */
  titleIsCommand?: boolean;
  /** A piece of this form with no message id is the program's own. If it ends the turn, it is an error. */
  notices?: RegExp;
  /** The agent has a sandbox for its commands, which does not start inside our read-only mounts. */
  sandboxesCommands?: boolean;
  /** The agent does not pass on its subagents' permission asks. */
  dropsSubagentsAsks?: boolean;
  /** Reads after "It needs ". */
  needs?: string;
  /** Variables that the agent's process gets. */
  chooseVariables?(settings: Settings): Record<string, string>;
  chooseMode?(circumstances: Circumstances): string;
  stateFolders(settings: Settings): Promise<StateFolder[]>;
}

/** `stateFolders` for an agent that keeps its state where `variable` says, or else under `name` in the home folder. */
const locateState =
  (variable: string, name: string, contents: Omit<StateFolder, "variable" | "folder">) => async () => {
    const folder = process.env[variable] || join(homedir(), name);
    const settings = (contents.copied ?? []).flat().filter((each) => each.endsWith("settings.json"));
    return [{ variable, folder, settings: settings.map((each) => join(folder, each)), ...contents }];
  };
const listUnder = (folder: string, names: string): string[] => names.split(" ").map((name) => folder + name);

/** In mode `auto` an agent edits and runs things unasked, and in mode `plan` it does no work. */
const leaveToUs = ({ mode }: Circumstances): string => (mode === "auto" || mode === "plan" ? "default" : mode);

/** As for `--runtime codex`. In mode `agent`, Codex's own reviewer decides what may leave its sandbox. */
function chooseCodexMode({ mode, readOnly, auto, sandbox }: Circumstances): string {
  // Its sandbox cannot be started inside ours, which then takes its place.
  if (sandbox === "workspace-write") return "agent-full-access";
  if (readOnly) return "read-only";
  if (sandbox === "danger-full-access") return "agent-full-access";
  return mode === "agent" && !auto ? "workspace-write" : mode;
}

function chooseCodexVariables({ maxTokens }: Settings): Record<string, string> {
  const config = {
    // Otherwise Codex waits for a network for ever, and says nothing.
    "features.unbounded_connection_retries": false,
    // The adapter does not report a subagent's tokens.
    ...(maxTokens && { "features.multi_agent": false }),
    ...parseJson(z.looseObject({}), process.env.CODEX_CONFIG),
  };
  return { CODEX_CONFIG: JSON.stringify(config) };
}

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
    stateFolders: locateState("GEMINI_CLI_HOME", "", {
      linked: listUnder(".gemini/", "GEMINI.md .env commands extensions skills agents policies"),
      copied: listUnder(".gemini/", "settings.json trustedFolders.json google_accounts.json"),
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
    chooseMode: leaveToUs,
    login: "run `qwen` once, or set OPENAI_API_KEY",
    stateFolders: locateState("QWEN_HOME", ".qwen", {
      linked: listUnder("", "QWEN.md .env commands extensions skills agents"),
      copied: listUnder("", "settings.json trustedFolders.json"),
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
    stateFolders: locateState("COPILOT_HOME", ".copilot", {
      linked: listUnder("", "copilot-instructions.md mcp-config.json agents skills"),
      copied: listUnder("", "config.json settings.json"),
    }),
  },
  "claude-acp": {
    title: "Claude Agent ACP",
    command: "claude-agent-acp",
    args: [],
    npmPackage: "@agentclientprotocol/claude-agent-acp",
    names: /claude-(agent|code)-acp/i,
    needs: "Node 22 or later",
    tokens: "turn",
    reportsPrice: true,
    chooseMode: leaveToUs,
    login: "run `claude` once, or set ANTHROPIC_API_KEY",
    stateFolders: claude.stateFolders,
  },
  "codex-acp": {
    title: "Codex ACP",
    command: "codex-acp",
    args: [],
    npmPackage: "@agentclientprotocol/codex-acp",
    names: /codex-acp/i,
    needs: "Node 22.15 or later",
    tokens: "turn",
    reportsPrice: false,
    notices: /\w \w.*\n\n$/s,
    sandboxesCommands: true,
    chooseMode: chooseCodexMode,
    chooseVariables: chooseCodexVariables,
    login: "run `codex login`",
    stateFolders: codex.stateFolders,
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
  stateFolders: async () => (await import("../opencode/state.ts")).listStateFolders(),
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

/** The profile of the agent that the run will start, as far as that can be told before it answers. */
export const expectProfile = (profile: Profile, { agentCommand = "" }: Settings): Profile =>
  (profile === UNKNOWN_AGENT && findProfile(agentCommand)) || profile;

/** Finds a profile by a command line, or by the name and version that an agent gives. */
export function findProfile(name: string, version = ""): Profile | undefined {
  const known = [OPENCODE, ...Object.values(PROFILES)].filter(({ names }) => names.test(name));
  // A later word may be a model's name, as in `qwen --acp --model gemini-pro`.
  const [first] = known.sort((a, b) => name.search(a.names) - name.search(b.names));
  return first === OPENCODE && version.startsWith("1.")
    ? { ...first, tokens: "last", dropsSubagentsAsks: true }
    : first;
}

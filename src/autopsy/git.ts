import { devNull } from "node:os";
import { parse } from "node:path";
import { InputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import { type ProgramOptions, streamProgram } from "./program.ts";
import { withoutCredentials } from "./source.ts";

/** A folder to work in, and the signal that cancels the work. */
export interface Folder {
  root: string;
  signal: AbortSignal | undefined;
}

interface GitOptions extends Pick<ProgramOptions, "separator" | "read"> {
  /** Starts the error message, which goes on with git's own words. */
  failure: string;
  remedy: string;
  /** Without it no transport is allowed, so a partial clone cannot fetch through a command in its own config. */
  network?: boolean;
}

/** The user's ways to reach a server. Other GIT_ variables, such as GIT_DIR in a hook, point at another repository. */
const KEPT_VARIABLE = /^(?!GIT_)|^GIT_(SSH|SSL_|PROXY_|HTTP_|EXEC_PATH|CONFIG_(?!PARAMETERS))/;

const SETTINGS = ["core.fsmonitor=", `core.hooksPath=${devNull}`, "mailmap.file=", "i18n.logOutputEncoding=UTF-8"];

function environment(network: boolean): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT_VARIABLE.test(name))),
    GIT_ALLOW_PROTOCOL: network ? "https:ssh:git:file" : "none",
    GIT_NO_LAZY_FETCH: "1",
    GIT_LITERAL_PATHSPECS: "1",
    GIT_OPTIONAL_LOCKS: "0",
    // ssh cannot prompt either: a process group of its own has no terminal.
    GIT_TERMINAL_PROMPT: "0",
    GIT_ASKPASS: "",
    SSH_ASKPASS_REQUIRE: "never",
    GCM_INTERACTIVE: "never",
    LC_ALL: "C",
  };
}

/**
 * Runs git without prompts, hooks or a file system monitor. In a user's repository, callers must keep to commands that
 * never read the content of the working tree: `status`, `diff` and a plain `blame` run the repository's filters.
 */
export async function git({ root, signal }: Folder, args: string[], options: GitOptions): Promise<void> {
  const { network = false, failure, remedy, ...reading } = options;
  const settings = SETTINGS.flatMap((setting) => ["-c", setting]);
  const { code, stderr } = await streamProgram("git", ["-C", root, ...settings, ...args], {
    // Not the repository: Windows, and a PATH that holds ".", look for git in the working folder.
    cwd: parse(root).root,
    env: environment(network),
    minutes: network ? 10 : undefined,
    signal,
    ...reading,
  });
  if (code === 0) return;
  const cause = toOneLine(withoutCredentials(stderr).replace(/^(fatal|error): /gm, ""), 400).replace(/\.$/, "");
  throw new InputError(`${failure}: ${cause || "git failed"}. ${remedy}`);
}

/** Streams `git log` for what is under the root. A repository without commits gives nothing. */
export function gitLog(folder: Folder, args: string[], read: (record: string) => boolean): Promise<void> {
  const plain = ["-z", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-color", "--no-follow"];
  return git(folder, ["log", ...plain, ...args, "--ignore-missing", "HEAD", "--", "."], {
    failure: "Could not read the history",
    remedy: "Check the repository with git fsck.",
    separator: "\0",
    read,
  });
}

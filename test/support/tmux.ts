import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratch } from "./files.ts";

/** A program in a real terminal, on a tmux server of its own. The screen stays when the program ends. */
export function inTerminal(
  command: string[],
  directory: string,
  env: Record<string, string>,
  { columns = 150, rows = 50 } = {},
) {
  const socket = join(scratch(), "tmux");
  const tmux = (...args: string[]) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...args], {
      env: { ...env, TERM: "xterm-256color" },
      encoding: "utf8",
    });
  const keepScreen = ["sh", "-c", '"$@"; echo "exit code $?"; exec sleep 600', "sh"];
  tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "-c", directory, ...keepScreen, ...command);
  return {
    screen: () => tmux("capture-pane", "-p", "-J"),
    type: (text: string) => tmux("send-keys", "-l", "--", text),
    press: (...keys: string[]) => tmux("send-keys", ...keys),
    close: () => tmux("kill-server"),
  };
}

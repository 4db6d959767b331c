import { runCommand } from "../../src/commands/table.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { type Host, SILENT } from "../../src/runner/host.ts";
import { writeFiles } from "./files.ts";
import { DONE } from "./model/script.ts";

/** One command of the executable, with an agent that writes one.txt and says done. Gives the text, or a run's status. */
export async function inProcess(directory: string, ...args: string[]) {
  async function turn() {
    writeFiles(directory, { "one.txt": "Built" });
    return { ended: "replied" as const, text: DONE, earlierText: "" };
  }
  const agent = { turn, close: async () => undefined };
  const host: Host = { directory, place: "shell", presenter: SILENT, openOpenCode: async () => agent };
  const { command, input } = readArgv(args);
  const reply = await runCommand(command, input, host);
  return "live" in reply ? (await reply.live.stopped).status : reply.text;
}

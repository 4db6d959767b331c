import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { splitCommands } from "../../lib/shell-line.ts";

interface ShellExit {
  command: string;
  directory: string;
  env: NodeJS.ProcessEnv;
  code: number | null;
  output: string;
}

/** What POSIX shells exit with when a command cannot be executed or is not found. */
export const CANNOT_RUN = [126, 127];
/** What a batch file exits with for a command that is not found. `cmd /c` itself exits with 1. */
const NOT_RECOGNIZED = 9009;
/** The commands that cmd.exe has no file for. */
const BUILT_IN =
  /^(assoc|break|call|cd|chdir|cls|color|copy|date|del|dir|echo|endlocal|erase|exit|for|ftype|goto|if|md|mkdir|mklink|move|path|pause|popd|prompt|pushd|rd|rem|ren|rename|rmdir|set|setlocal|shift|start|time|title|type|ver|verify|vol)(?![\w-])/i;

/** The program that each command starts; undefined where cmd.exe does the work or the name holds a variable. */
function listPrograms(line: string): (string | undefined)[] {
  return splitCommands(line, "cmd").map(({ text }) => {
    const [, quoted, bare] = /^[\s(@]*(?:"([^"]*)"|([^\s<>)]+))/.exec(text) ?? [];
    const name = quoted ?? bare;
    return name && !BUILT_IN.test(name) && !/[%^]/.test(name) ? name : undefined;
  });
}

/** Looks where cmd.exe does: in the current folder and then on the PATH, with each extension of PATHEXT. */
function isFound(program: string, { directory, env }: ShellExit): boolean {
  const readVariable = (name: string): string | undefined =>
    Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1];
  const extensions = ["", ...(readVariable("PATHEXT") ?? ".COM;.EXE;.BAT;.CMD").toLowerCase().split(";")];
  const folders = [".", ...(readVariable("PATH") ?? "").replaceAll('"', "").split(";")];
  const name = program.replaceAll("\\", "/");
  return folders.some((folder) =>
    extensions.some((extension) => existsSync(resolve(directory, folder, name + extension))),
  );
}

/** Whether a command line failed because its program is missing, as opposed to running and failing. */
export function couldNotRun(exit: ShellExit): boolean {
  const { command, code, output } = exit;
  if (process.platform !== "win32") return code !== null && CANNOT_RUN.includes(code);
  if (code !== 1) return code === NOT_RECOGNIZED;
  // cmd.exe's message is in the user's language, but it quotes the name. For a path whose folder is missing it names
  // nothing, and then only the first command counts: a later one may have had another folder, or not been reached.
  const isBlamed = (name: string, index: number): boolean =>
    output.includes(`'${name}'`) || output.includes(`"${name}"`) || (index === 0 && name.includes("\\"));
  return listPrograms(command).some((name, index) => name && isBlamed(name, index) && !isFound(name, exit));
}

// What a night needs of the system, through the seam: scripts stand in for the system's own programs.
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claude } from "../../src/runtimes/claude/runtime.ts";
import { RUNTIMES } from "../../src/runtimes/registry.ts";
import { gitProject, scratch } from "../support/files.ts";
import { DONE } from "../support/in-process.ts";
import { pretendPlatform } from "../support/platform.ts";
import { isAlive, read } from "../support/projects.ts";
import { doing, loop, useScratchHome } from "./scenario.ts";

useScratchHome();

// The scripted agent otherwise stands for a running OpenCode, which cannot be confined.
RUNTIMES.scripted = { ...claude, leastVersion: undefined, open: async ({ inside, run }) => inside(run) };

/** Keeps its arguments up to the profile, one to a line, and runs the command that follows. */
const sandboxExec = (notes: string) =>
  `: > "${notes}/$$"; while [ "$1" = -D ] || [ "$1" = -p ]; do printf '%s\\n' "$2" >> "${notes}/$$"; shift 2; done; NOTED="${notes}/$$" exec "$@"`;

test("on macOS a check runs under a profile that opens the work, and then closes .git and the keys", async () => {
  const [directory, notes] = [gitProject(), scratch()];
  pretendPlatform("darwin", { "sandbox-exec": sandboxExec(notes) });
  const verify = [`cp "$NOTED" "${notes}/check"`];
  expect(
    (await loop(directory, { runtime: "scripted", sandbox: "workspace-write", verify }, doing("touch a"))).ending,
  ).toBe("approved");
  const noted = read(notes, "check")!;
  const paths = Object.fromEntries([...noted.matchAll(/^(P\d+)=(.*)/gm)].map(([, name, path]) => [name, path]));
  const profile = noted.replace(/\(subpath \(param "(P\d+)"\)\)/g, (_, name) => paths[name]).split("\n");
  const places = [
    "(deny file-write*)",
    `(allow file-read* file-write* ${directory})`,
    `(deny file-write* ${join(directory, ".git")})`,
  ].map((line) => profile.indexOf(line));
  expect([places.includes(-1), places]).toEqual([false, places.toSorted((a, b) => a - b)]);
  expect(profile).toContain(`(deny file-read* file-write* ${join(homedir(), ".ssh")})`);
});

test.each([
  ["darwin", "sandbox_apply: Operation not permitted", /not permitted.*not itself in a sandbox/],
  ["freebsd", "", /no sandbox on this system/],
] as const)("on %s, where there is no sandbox to be had, no run starts", async (platform, output, remedy) => {
  pretendPlatform(platform, { "sandbox-exec": `echo '${output}' >&2; exit 71` });
  await expect(loop(gitProject(), { sandbox: "workspace-write" }, {})).rejects.toThrow(remedy);
});

test.each([
  ["darwin", "caffeinate", `-w ${process.pid}`],
  ["linux", "systemd-inhibit", "--what=sleep:idle"],
] as const)("on %s, %s keeps the machine awake while the run goes", async (platform, program, argument) => {
  const notes = scratch();
  pretendPlatform(platform, { [program]: `echo "$$ $*" > "${notes}/held"; exec sleep 600` });
  const isHeld = () => isAlive(Number.parseInt(read(notes, "held")!, 10));
  const worker = async () => {
    await expect.poll(isHeld).toBe(true);
    return DONE;
  };
  expect((await loop(gitProject(), {}, { worker })).ending).toBe("approved");
  expect(read(notes, "held")).toContain(argument);
  await expect.poll(isHeld).toBe(false);
});

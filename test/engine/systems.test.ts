// What a night needs of the system, through the seam: scripts stand in for the system's own programs.
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { findProgram } from "../../src/adapters/process/find-program.ts";
import { readServedPorts } from "../../src/adapters/process/served-ports.ts";
import { claude } from "../../src/runtimes/claude/runtime.ts";
import { RUNTIMES } from "../../src/runtimes/registry.ts";
import { announceDetached } from "../../src/views/night.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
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

/** Runs a check on a pretended Mac. Gives what the script prints, and the lines of the profile with its paths put in. */
async function checkOnMac(directory: string, script: string, programs: Record<string, string> = {}) {
  const notes = scratch();
  pretendPlatform("darwin", { "sandbox-exec": sandboxExec(notes), ...programs });
  const verify = [`cp "$NOTED" "${notes}/check"; (${script}) > "${notes}/output"`];
  const settings = { runtime: "scripted", sandbox: "workspace-write", verify };
  expect((await loop(directory, settings, doing("touch a"))).ending).toBe("approved");
  const noted = read(notes, "check")!;
  const paths = Object.fromEntries([...noted.matchAll(/^(P\d+)=(.*)/gm)].map(([, name, path]) => [name, path]));
  const profile = noted.replace(/^P\d+=.*\n/gm, "").replace(/\(param "(P\d+)"\)/g, (_, name) => paths[name]);
  return { output: read(notes, "output")!.trim().split("\n"), profile: profile.trim().split("\n") };
}

test("on macOS the profile denies by default, opens the work with its sockets, and then closes .git", async () => {
  const directory = gitProject();
  const { profile } = await checkOnMac(directory, "true");
  const inOrder = [
    "(deny default)",
    "(allow signal (target same-sandbox))",
    "(deny process-info-pidinfo)",
    "(allow process-info-pidinfo (target same-sandbox))",
    `(allow file-read* file-write* (subpath ${directory}))`,
    `(allow network-bind network-inbound (local unix-socket (subpath ${directory})))`,
    `(allow network-outbound (remote unix-socket (subpath ${directory})))`,
    `(deny file-write* (subpath ${join(directory, ".git")}))`,
  ];
  expect(profile.filter((line) => inOrder.includes(line))).toEqual(inOrder);
  expect(profile).toContain(`(deny file-read* file-write* (subpath ${homedir()}))`);
  // The Keychain, the clipboard, starting programs, and `ps`, which would show the variables of every process.
  const closed = /SecurityServer|securityd|pasteboard|launchservices|procargs|no-sandbox|allow default|signal\)/;
  expect(profile.filter((line) => closed.test(line))).toEqual([]);
  expect(profile.filter((line) => line.split("(").length !== line.split(")").length)).toEqual([]);
});

test("on macOS programs are led to temporary folders that they can write, and to settings with no token", async () => {
  const users = scratch();
  writeFiles(homedir(), { ".npmrc": "fund=false\n//r.example/:_authToken=made-up\n", "notes.txt": "" });
  writeFiles(homedir(), { ".m2/settings.xml": "<settings><password>made-up</password></settings>" });
  const script = `echo $TMPDIR; echo $CLAUDE_CODE_TMPDIR; echo $TMPPREFIX; echo $DIRHELPER_USER_DIR_SUFFIX; swift test -v; cat ~/.npmrc \${MAVEN_OPTS##*user.home=}/.m2/settings.xml; ls ~/notes.txt; true`;
  const programs = { getconf: `echo ${users}/$1/`, swift: 'echo "$@"' };
  const { output, profile } = await checkOnMac(gitProject(), script, programs);
  const [temp, claudes, zshs, suffix, swift, ...home] = output;
  expect(temp).toMatch(/^(\/private)?\/tmp\/ralph-\w{10}$/);
  expect({ claudes, zshs, swift, home }).toEqual({
    claudes: temp,
    zshs: `${temp}/zsh`,
    swift: "test --disable-sandbox -v",
    home: ["fund=false", "<settings></settings>"],
  });
  for (const folder of [temp, `${users}/DARWIN_USER_TEMP_DIR/${suffix}`, `${users}/DARWIN_USER_CACHE_DIR/${suffix}`])
    expect(profile).toContain(`(allow file-read* file-write* (subpath ${folder}))`);
});

test("on macOS a login that is only in the Keychain stops the start, and its remedy works", async () => {
  pretendPlatform("darwin", { "sandbox-exec": sandboxExec(scratch()), security: 'echo "keychain: login"' });
  const start = () => loop(gitProject(), { runtime: "scripted", sandbox: "workspace-write" }, doing("touch a"));
  await expect(start()).rejects.toThrow(/Keychain.*`claude setup-token`.*CLAUDE_CODE_OAUTH_TOKEN/);
  vi.stubEnv("CLAUDE_CODE_OAUTH_TOKEN", "made-up");
  expect((await start()).ending).toBe("approved");
});

test("on macOS a worktree's dependencies are cloned, and then lead to the worktree", async () => {
  const directory = gitProject({ ".gitignore": "node_modules\n" });
  writeFiles(directory, { "node_modules/a/index.js": "", "node_modules/.bin/a": `#!/bin/sh\necho ${directory}/\n` });
  const notes = scratch();
  pretendPlatform("darwin", { cp: `echo "$1 $PWD" > ${notes}/cloned; shift; exec /bin/cp -RPp "$@"` });
  const work = doing(`sh node_modules/.bin/a > ${notes}/seen; touch a`);
  const { run } = await loop(directory, { worktree: true }, work);
  expect({ cloned: read(notes, "cloned"), seen: read(notes, "seen") }).toEqual({
    cloned: `-cRPp ${directory}/node_modules\n`,
    seen: `${run.worktree.top}/\n`,
  });
});

test("on macOS the ports that are served are told from those of connections", () => {
  const netstat = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.52001        127.0.0.1.5432         ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
udp4       0      0  *.*                    *.*`;
  expect(readServedPorts(netstat)).toEqual([5432, 3000]);
});

test("git is never given a device for its settings, which it refuses on Windows", async () => {
  const directory = gitProject();
  const git = findProgram("git");
  const refusing = `case "$GIT_CONFIG_GLOBAL" in /dev/*) echo "fatal: unable to access" >&2; exit 128; esac`;
  pretendPlatform(process.platform, { git: `${refusing}; exec "${git}" "$@"` });
  expect((await loop(directory, {}, doing("touch a"))).ending).toBe("approved");
});

test.each([
  ["linux", /it can write nowhere else but in \/a,.*It also gets \/b, C_TOKEN\. The network is open\.$/m],
  ["macos", /it is meant to write nowhere else.*not yet been tried on a real Mac/],
  ["wsl", /not yet been tried on WSL/],
] as const)("on %s the start notice claims only what is known there", async (system, claim) => {
  const { run } = await loop(gitProject(), {}, doing("touch a"));
  const settings = { ...run.settings, sandbox: "workspace-write" as const, sandboxAllow: ["/a", "/b:ro", "$C_TOKEN"] };
  expect(announceDetached({ ...run, settings }, system)).toMatch(claim);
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

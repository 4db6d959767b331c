import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { scratch, writeFiles } from "./files.ts";
import { program } from "./programs.ts";

export const opencodeVersion = process.env.RALPH_TEST_OPENCODE === "2" ? 2 : 1;

/** What keeps OpenCode 1 from installing its plugin package into a config folder. */
export const NO_INSTALL = {
  "node_modules/.keep": "",
  "package.json": JSON.stringify({ dependencies: { "@opencode-ai/plugin": "*" } }),
  "package-lock.json": JSON.stringify({ packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }),
};

export function opencodePath(version = opencodeVersion): string[] {
  const ripgrep = join(program("opencode-1"), `@vscode/ripgrep-${process.platform}-${process.arch}/bin`);
  return [join(program(`opencode-${version}`), ".bin"), ripgrep];
}

/** What no program starts without on Windows, and Git's own tools. */
function windowsEnv(home: string) {
  const { SystemRoot = "", ComSpec = "", PATHEXT = "", ProgramFiles } = process.env;
  const PATH = `${ProgramFiles}\\Git\\cmd;${ProgramFiles}\\Git\\usr\\bin;${SystemRoot}\\System32`;
  return { PATH, SystemRoot, ComSpec, PATHEXT, USERPROFILE: home, TEMP: join(home, "tmp") };
}

/** An environment built from nothing around a scratch home. */
export function scratchEnv(programs: string[] = []): Record<string, string> {
  const home = scratch();
  mkdirSync(join(home, "tmp"));
  const system = process.platform === "win32" ? windowsEnv(home) : { PATH: "/usr/bin:/bin" };
  const PATH = [...programs, dirname(process.execPath), system.PATH].join(delimiter);
  return {
    ...system,
    PATH,
    HOME: home,
    TMPDIR: join(home, "tmp"),
    LANG: "C.UTF-8",
    npm_config_update_notifier: "false",
  };
}

/** A scratch home whose OpenCode knows only the scripted model. A token costs $0.00001, except on `mock/free`. */
export function opencodeEnv(modelUrl: string, config: object = {}, version = opencodeVersion): Record<string, string> {
  const env = scratchEnv(opencodePath(version));
  const free = { tool_call: true, limit: { context: 100_000, output: 4000 } };
  const priced = { ...free, cost: { input: 10, output: 10 } };
  const mock = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${modelUrl}/v1`, apiKey: "none" },
    models: { main: priced, other: priced, free },
  };
  const offline = { share: "disabled", autoupdate: false, lsp: false, formatter: false, enabled_providers: ["mock"] };
  if (version === 2) Object.assign(offline, { websearch: false });
  writeFiles(join(env.HOME, ".config/opencode"), {
    ...NO_INSTALL,
    "opencode.json": JSON.stringify(
      { model: "mock/main", small_model: "mock/main", provider: { mock }, ...offline, ...config },
      null,
      2,
    ),
  });
  // Bun's last tier of compilation costs a short-lived host a sixth of its CPU time. The benchmark leaves it on.
  if (process.env.VITEST) env.BUN_JSC_useFTLJIT = "0";
  for (const feature of [
    "MODELS_FETCH",
    "AUTOUPDATE",
    "LSP_DOWNLOAD",
    "DEFAULT_PLUGINS",
    "CLAUDE_CODE",
    "FREE_MODELS",
  ]) {
    env[`OPENCODE_DISABLE_${feature}`] = "1";
  }
  return env;
}

export type Server = Awaited<ReturnType<typeof serve>>;

/** Starts `opencode serve` on loopback. */
export async function serve(env: Record<string, string>, ...flags: string[]) {
  const password = { OPENCODE_SERVER_PASSWORD: "scratch", OPENCODE_PASSWORD: "scratch" };
  const child = spawn("opencode", ["serve", "--port", "0", "--hostname", "127.0.0.1", ...flags], {
    env: { ...env, ...password },
    cwd: env.HOME,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const exited = once(child, "exit");
  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        const found = /listening on (http\S+)\s/.exec(output);
        if (found) resolve(found[1]);
      });
    }
    exited.then(() => reject(new Error(`opencode serve exited: ${output}`)), reject);
  });
  const headers = { authorization: `Basic ${btoa("opencode:scratch")}`, "content-type": "application/json" };
  return {
    url,
    headers,
    /** What a client needs in its environment to attach. */
    password,
    pid: child.pid!,
    output: () => output,
    async request(method: string, path: string, directory: string, body?: object) {
      const response = await fetch(url + path, {
        method,
        headers: { ...headers, "x-opencode-directory": encodeURIComponent(directory) },
        body: body && JSON.stringify(body),
      });
      const text = await response.text();
      const json = response.headers.get("content-type")?.includes("json") && text ? JSON.parse(text) : undefined;
      return { status: response.status, text, json };
    },
    async kill() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import * as z from "zod";
import type { Launcher } from "../../adapters/process/launcher.ts";
import { trackOrphans } from "../../adapters/process/sweep.ts";
import { getErrorCode, getMessage, InputError, NotInstalled, SetupError } from "../../lib/errors.ts";
import { takeTail, toOneLine } from "../../lib/text.ts";
import type { Opening } from "../runtime.ts";
import { START_LIMIT_MS } from "./host.ts";
import { exemptLoopback } from "./proxy.ts";

const PROBE_LIMIT_MS = 30_000;
export const NOT_INSTALLED =
  "opencode is not on the PATH. Install it (npm install -g opencode-ai), or use --attach URL.";

export interface Server {
  url: string;
  headers: Record<string, string>;
  /** Ends a server that we started. */
  close(): Promise<void>;
}

export function buildAuthHeaders(user: string, password: string | undefined): Record<string, string> {
  return password ? { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` } : {};
}

/** A server that is already running. Its password comes from the variables that OpenCode itself reads. */
export function attachServer(url: string, env: NodeJS.ProcessEnv): Server {
  exemptLoopback(process.env);
  const headers = buildAuthHeaders(
    env.OPENCODE_SERVER_USERNAME ?? "opencode",
    env.OPENCODE_SERVER_PASSWORD ?? env.OPENCODE_PASSWORD,
  );
  return { url: url.replace(/\/+$/, ""), headers, close: async () => undefined };
}

/**
 * OpenCode 1 reads `--port 0` as "4096 if that is free". That takes the port from the user's own server, and has a
 * process that starts two servers in turn send the second one's requests down the first one's dead connections.
 */
export async function findFreePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** Starts `opencode serve` on loopback, with a random password. */
export async function startServer(cwd: string, launcher: Launcher): Promise<Server> {
  const password = randomBytes(24).toString("hex");
  const env = {
    ...launcher.env,
    PWD: cwd,
    OPENCODE_SERVER_USERNAME: "opencode",
    OPENCODE_SERVER_PASSWORD: password,
    OPENCODE_PASSWORD: password,
  };
  for (const variables of [process.env, env]) exemptLoopback(variables);
  const args = ["serve", "--port", `${await findFreePort()}`, "--hostname", "127.0.0.1"];
  const tracked = trackOrphans(launcher.with(env));
  const { child, ended, stop } = tracked.launcher.start("opencode", args, { cwd });
  const timer = setTimeout(stop, START_LIMIT_MS);
  let output = "";
  try {
    const url = await new Promise<string>((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding("utf8").on("data", (text: string) => {
          output = takeTail(output + text, 2000);
          const [, found] = /listening on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(output) ?? [];
          if (found) resolve(found);
        });
      }
      const giveUp = (): void => {
        const said = toOneLine(takeTail(output, 300), 300) || "no output";
        reject(new SetupError(`opencode serve did not start (${said}). Run \`ralph-loop doctor\`.`));
      };
      ended.then(giveUp, (error) => reject(getErrorCode(error) === "ENOENT" ? new NotInstalled(NOT_INSTALLED) : error));
    });
    const close = async (): Promise<void> => {
      stop();
      await ended;
      tracked.killOrphans();
    };
    return { url, headers: buildAuthHeaders("opencode", password), close };
  } finally {
    clearTimeout(timer);
  }
}

/** The server behind --attach, or one of our own. */
export const openServer = async ({ run, launcher }: Opening): Promise<Server> =>
  run.settings.attach ? attachServer(run.settings.attach, launcher.env) : startServer(run.directory, launcher);

const SUPPORTED = "ralphproof works with OpenCode 1.19 and later, and with OpenCode 2.2 and later";

/** Which of the two OpenCodes a version such as "1.19.5" is. Development builds, 0.0.0-…, count as `fallback`. */
export function readGeneration(version: string, fallback: 1 | 2): 1 | 2 {
  const [, major = 0, minor = 0] = (/(\d+)\.(\d+)/.exec(version) ?? []).map(Number);
  if (major === 0 && minor === 0) return fallback;
  if (major === 1 && minor >= 19) return 1;
  if (major === 2 && minor >= 2) return 2;
  throw new SetupError(`OpenCode ${toOneLine(version, 40)} is not supported: ${SUPPORTED}. Install one of those.`);
}

/** Where each OpenCode tells its version. Each answers the other's route with a page of HTML, so only JSON counts. */
const VERSION_ROUTES = { 1: "/global/health", 2: "/api/info" };

export async function detectGeneration({ url, headers }: Server): Promise<1 | 2> {
  function throwUnreachable(error: unknown): never {
    const cause = error instanceof Error ? (getErrorCode(error.cause) ?? getMessage(error.cause ?? error)) : error;
    throw new SetupError(`No server answers at ${url} (${cause}). Start \`opencode serve\`, or leave out --attach.`);
  }
  for (const generation of [1, 2] as const) {
    const signal = AbortSignal.timeout(PROBE_LIMIT_MS);
    const response = await fetch(url + VERSION_ROUTES[generation], { headers, signal }).catch(throwUnreachable);
    if (response.status === 401)
      throw new InputError(`The server at ${url} wants a password. Set OPENCODE_SERVER_PASSWORD.`);
    const info = z.object({ version: z.string() }).safeParse(await response.json().catch(() => undefined));
    if (info.success) return readGeneration(info.data.version, generation);
  }
  throw new SetupError(`The server at ${url} is not an OpenCode that we know: ${SUPPORTED}.`);
}

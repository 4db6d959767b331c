// The plugin loads this file at launch, so it imports nothing.

const LOOPBACK = ["127.0.0.1", "localhost", "::1"];
const PROXIES = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];

/**
 * Adds loopback to NO_PROXY if a proxy is set. OpenCode, and Node with NODE_USE_ENV_PROXY, would send even a request
 * for this machine to the proxy, which cannot reach it.
 */
export function exemptLoopback(env: NodeJS.ProcessEnv): void {
  if (!PROXIES.some((name) => env[name])) return;
  // Programs differ in which spelling they read first, so one that is not set takes over the other's hosts.
  const upper = env.NO_PROXY || env.no_proxy;
  const lower = env.no_proxy || env.NO_PROXY;
  for (const [name, value = ""] of Object.entries({ NO_PROXY: upper, no_proxy: lower })) {
    const hosts = value.split(",").map((host) => host.trim());
    if (!hosts.includes("*")) env[name] = [...new Set([...hosts, ...LOOPBACK])].filter(Boolean).join(",");
  }
}

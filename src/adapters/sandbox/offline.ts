// A sandbox with no network, for a script that a model wrote. The run need not have a sandbox of its own.
import { join } from "node:path";
import { listEnvironments } from "../copies/python-environments.ts";
import { findSideFolder } from "../copies/side-folder.ts";
import type { Launcher } from "../process/launcher.ts";
import { beginConfinement } from "./confinement.ts";
import { type Access, type EnclosureOptions, openEnclosure } from "./enclosure.ts";
import { grant } from "./rules.ts";
import { findInterpreters } from "./toolchains.ts";

export interface OfflineSandbox {
  /**
   * Programs of this launcher can write only in `copy`, the top of a scratch copy, and reach only the loopback. On
   * Linux that is their own. On macOS it is the machine's, without the ports that are served already.
   */
  confine(launcher: Launcher, copy: string): Launcher;
  close(): void;
}

/** `uv run` would build the project again for a copy's path, and fetch its build tools for that. */
const OFFLINE = { UV_NO_SYNC: "1", UV_OFFLINE: "1", CARGO_NET_OFFLINE: "true" };

/** Throws InputError, with the remedy, if the system gives us no sandbox. */
export async function openOfflineSandbox(options: EnclosureOptions, signal?: AbortSignal): Promise<OfflineSandbox> {
  // What the user lets the agent write, a script may only read.
  const { readable, writable, variables } = options.allowed;
  const allowed = { readable: [...readable, ...writable], writable: [], variables };
  const enclosure = await openEnclosure({ ...options, allowed }, "offline", []);
  const bare: Access = { network: "loopback", rules: [] };
  // A proxy on the loopback would lead out.
  const proxies = Object.keys(process.env).filter((name) => /_proxy$/i.test(name));
  const noProxies = Object.fromEntries(proxies.map((name) => [name, undefined]));
  const end = beginConfinement({
    folders: [enclosure.own.home],
    since: 0,
    temp: enclosure.temp,
    repository: undefined,
    gitSettings: [],
    confine: (launcher) => enclosure.enclose(launcher, bare),
    hides: () => true,
  });
  try {
    enclosure.placeSettings(bare);
    await enclosure.start(bare, signal);
  } catch (error) {
    enclosure.close();
    throw error;
  } finally {
    end();
  }

  return {
    close: enclosure.close,
    confine(launcher, copy) {
      const side = findSideFolder(copy);
      // A copy lies three folders below its snapshots' folder, which has the module that leads Python into it.
      const python = join(copy, "../../../git/python");
      // The folder that holds the copy has the links to the project's neighbours.
      const readOnly = [join(copy, ".."), join(copy, ".git"), python];
      const rules = [
        ...grant("read", [...findInterpreters(listEnvironments(side)), ...readOnly]),
        ...grant("write", [copy, side]),
      ];
      return enclosure.enclose(launcher, { ...bare, rules }).with({ ...noProxies, ...OFFLINE });
    },
  };
}

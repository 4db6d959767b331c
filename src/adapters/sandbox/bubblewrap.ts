// Linux. The sandbox has its own view of the files and of the processes, and shares the network.
import { statSync } from "node:fs";
import { ifReadable } from "../disk/files.ts";
import { type Backend, ordered, type Rule } from "./rules.ts";

const ISOLATION = "--unshare-user --unshare-pid --unshare-ipc --cap-drop ALL --new-session --die-with-parent".split(
  " ",
);
const PRIVATE_FOLDERS = ["/tmp", "/var/tmp"];

/** Only what exists can be mounted, or mounted over. */
function mountOf({ path, access }: Rule): string[] {
  const stats = ifReadable(() => statSync(path));
  if (!stats) return [];
  if (access === "overlay") return ["--overlay-src", path, "--tmp-overlay", path];
  if (access !== "none") return [access === "write" ? "--bind" : "--ro-bind", path, path];
  return stats.isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
}

export const bubblewrap: Backend = {
  program: "bwrap",
  isolatesProcesses: true,
  mayHaveOverlays: true,
  howToInstall: "Install bubblewrap, as with `sudo apt install bubblewrap`",
  remedyFor: (output) =>
    /uid map/.test(output)
      ? "On Ubuntu 24.04 and later, give bwrap an AppArmor profile that allows user namespaces"
      : "Allow user namespaces on this machine or in this container",

  argumentsFor(rules) {
    const mounts = ordered(rules).map(mountOf);
    const temporary = PRIVATE_FOLDERS.flatMap((path) => mountOf({ path, access: "none" }));
    // Last, as the mounts inside a hidden folder first need their places made.
    const sealing = mounts.flatMap(([kind, path = ""]) => (kind === "--tmpfs" ? ["--remount-ro", path] : []));
    const system = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
    return [...system, ...temporary, ...mounts.flat(), ...sealing, ...ISOLATION, "--"];
  },
};

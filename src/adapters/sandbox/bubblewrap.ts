// Linux. The sandbox begins with no files at all, and has its own view of the processes.
import { statSync } from "node:fs";
import { findRealPath } from "../disk/paths.ts";
import type { Backend, Rule } from "./rules.ts";

const ISOLATION = [
  "--unshare-user",
  "--unshare-pid",
  "--unshare-ipc",
  "--cap-drop",
  "ALL",
  "--new-session",
  "--die-with-parent",
];
const OWN_FOLDERS = "--dev /dev --proc /proc --tmpfs /tmp --tmpfs /var/tmp".split(" ");

/**
 * Not /run, where services listen that would run a command outside the sandbox, as Docker and WSL do. Not /mnt, where
 * WSL shows the Windows drives and all Linux files a second time.
 */
const SYSTEM_PATHS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys"],
  ...["/nix/store", "/gnu/store", "/snap", "/run/current-system", "/run/opengl-driver", "/var/cache/fontconfig"],
  ...["alternatives", "ca-certificates", "dpkg", "gems", "rpm", "sss/mc"].map((name) => `/var/lib/${name}`),
  // Often a link into /run or /mnt.
  "/etc/resolv.conf",
];

function listMountArguments(rule: Rule): string[] {
  const { path, access } = rule;
  if (rule.access === "link") return ["--symlink", rule.source, path];
  // Only what exists can be mounted. A link that has since taken its place would bring in what it leads to.
  if (findRealPath(path) !== path) return [];
  if (rule.access === "copy") return ["--ro-bind", rule.source, path];
  if (access === "overlay") return ["--overlay-src", path, "--tmp-overlay", path];
  if (access !== "none") return [access === "write" ? "--bind" : "--ro-bind", path, path];
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
}

export const bubblewrap: Backend = {
  program: "bwrap",
  systemPaths: SYSTEM_PATHS,
  isolatesProcesses: true,
  canMount: true,
  howToInstall: "Install bubblewrap, as with `sudo apt install bubblewrap`",
  suggestRemedy: (output) =>
    /uid map/.test(output)
      ? "On Ubuntu 24.04 and later, give bwrap an AppArmor profile that allows user namespaces"
      : "Allow user namespaces on this machine or in this container",

  buildArguments(rules, network) {
    const mounts = rules.map(listMountArguments);
    const emptied = mounts.flatMap(([kind, path = ""]) => (kind === "--tmpfs" ? [path] : []));
    if (!rules.some(({ path }) => path === "/")) emptied.push("/");
    // The emptied folders become read-only last, since the mounts inside them must first make their mount points.
    const sealing = emptied.flatMap((path) => ["--remount-ro", path]);
    const offline = network === "loopback" ? ["--unshare-net"] : [];
    // The user may have allowed the root, which would cover the sandbox's own folders.
    const root = rules[0]?.path === "/" ? (mounts.shift() ?? []) : [];
    return [...root, ...OWN_FOLDERS, ...mounts.flat(), ...sealing, ...ISOLATION, ...offline, "--"];
  },
};

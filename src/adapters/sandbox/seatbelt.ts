// macOS. A profile's last matching line decides, but a line for one operation beats any line for a family of them
// (`file-read*`). It also holds for paths that do not exist yet. docs/dev/agents.md has the sources.
import { listServedPorts } from "../process/served-ports.ts";
import type { Backend, Network, Rule } from "./rules.ts";

const listNames = (filter: string, names: readonly string[]): string =>
  names.map((name) => `(${filter} "${name}")`).join(" ");

const PROCESSES = [
  "(allow process-exec process-fork file-map-executable)",
  "(allow signal (target same-sandbox))",
  // Denying by default does not cover these, and they give away the environment of any process of the user's.
  "(deny process-info*)",
  "(deny process-info-pidinfo)",
  "(allow process-info* (target same-sandbox))",
  "(allow process-info-pidinfo (target same-sandbox))",
  "(allow mach-priv-task-port (target same-sandbox))",
  // Python's multiprocessing, OpenMP and databases.
  "(allow ipc-posix-sem ipc-posix-shm)",
];

/** Not `kern.procargs2`, which is another way to the environment of a process. */
const FACTS = [
  `(allow sysctl-read ${listNames("sysctl-name-prefix", [
    ...["hw.", "machdep.", "vm.", "net.routetable.", "sysctl.", "security.mac.lockdown"],
    ...["kern.os", "kern.max", "kern.ipc.", "kern.tcsm_", "kern.usrstack", "kern.proc.pid.", "kern.proc.pgrp."],
  ])})`,
  `(allow sysctl-read ${listNames("sysctl-name", [
    ...["kern.argmax", "kern.bootargs", "kern.boottime", "kern.hostname", "kern.iossupportversion", "kern.ngroups"],
    ...["kern.secure_kernel", "kern.version", "kern.willshutdown"],
  ])})`,
  // Java and V8 ask for these in a way that counts as writing.
  `(allow sysctl-write ${listNames("sysctl-name", ["kern.grade_cputype", "kern.tcsm_enable"])})`,
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  "(allow iokit-get-properties)",
  `(allow user-preference-read ${listNames("preference-domain", ["kCFPreferencesAnyApplication", "com.apple.dt.Xcode"])})`,
];

/** Not the Keychain's (SecurityServer, securityd), the clipboard's, or any that starts a program. */
const SERVICES = [
  ...["system.opendirectoryd.libinfo", "system.opendirectoryd.membership", "system.DirectoryService.libinfo_v1"],
  ...["system.logger", "system.notification_center", "logd", "bsd.dirhelper", "PowerManagement.control"],
  ...["cfprefsd.agent", "cfprefsd.daemon", "FSEvents"],
];
const NETWORK_SERVICES = [
  ...["SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration", "dnssd.service", "networkd"],
  ...["trustd", "trustd.agent", "ocspd"],
];
const allowServices = (names: readonly string[]): string =>
  `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(" ")})`;

const DEVICES = ["null", "zero", "random", "urandom", "tty", "ptmx", "dtracehelper", "autofs_nowait"];
const FILES = [
  // The way to a path that is allowed leads through folders and links that are not.
  "(allow file-read-metadata)",
  '(allow file-read* (literal "/") (literal "/dev"))',
  `(allow file-read* file-write-data file-ioctl (subpath "/dev/fd") ${DEVICES.map((name) => `(literal "/dev/${name}")`).join(" ")})`,
  // Only the terminals that the command opens itself.
  "(allow pseudo-tty)",
  '(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
  // These two commands change a file through a descriptor that was opened for reading.
  "(deny system-fcntl (fcntl-command 80 110))",
];

const NETWORKS: Record<Network, string[]> = {
  open: [
    "(allow network-bind network-inbound (local ip))",
    "(allow network-outbound (remote ip))",
    '(allow network-outbound (literal "/private/var/run/mDNSResponder"))',
    "(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))",
    allowServices(NETWORK_SERVICES),
  ],
  loopback: [
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
  ],
};

const START = [
  "(version 1)",
  "(deny default)",
  ...PROCESSES,
  ...FACTS,
  '(deny mach-lookup (xpc-service-name-prefix ""))',
  allowServices(SERVICES),
  ...FILES,
  "(allow system-socket (socket-domain AF_UNIX))",
];

/** Not all of /System, which shows the user's files a second time under /System/Volumes/Data. */
const SYSTEM_PATHS = [
  ...["/usr", "/bin", "/sbin", "/opt", "/etc", "/nix/store", "/Applications", "/var/select", "/var/run/resolv.conf"],
  ...["Library", "Applications", "Cryptexes", "iOSSupport", "Volumes/Preboot"].map((name) => `/System/${name}`),
  ...["Apple", "Developer", "Fonts", "Frameworks", "Java", "Perl", "Preferences", "Python", "Ruby", "TeX"].map(
    (name) => `/Library/${name}`,
  ),
  ...["dyld", "oah", "timezone"].map((name) => `/var/db/${name}`),
];

/** Paths are passed as parameters, so none has to be quoted. */
function listLines({ access }: Rule, index: number): string[] {
  const path = `(param "P${index}")`;
  const place = `(subpath ${path})`;
  const noSockets = `(deny network-outbound (remote unix-socket ${place}))`;
  if (access === "none") return [`(deny file-read* file-write* ${place})`, noSockets];
  if (access === "read") return [`(allow file-read* ${place})`, `(deny file-write* ${place})`, noSockets];
  return [
    `(allow file-read* file-write* ${place})`,
    `(allow network-bind network-inbound (local unix-socket ${place}))`,
    `(allow network-outbound (remote unix-socket ${place}))`,
    // A folder that could be renamed would take what is read-only in it to a path that is not.
    `(deny file-write-unlink (require-all (literal ${path}) (vnode-type DIRECTORY)))`,
    // Bun, and so Claude Code and OpenCode, opens each folder above the one that it works in.
    `(allow file-read-data (path-ancestors ${path}))`,
  ];
}

/** macOS has one loopback, so the ports on which the user's own servers listen are closed. */
const closeServedPorts = (): string[] =>
  listServedPorts().map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`);

export const seatbelt: Backend = {
  program: "sandbox-exec",
  systemPaths: SYSTEM_PATHS,
  isolatesProcesses: false,
  canMount: false,
  howToInstall: "It is part of macOS, in /usr/bin. Put that on the PATH",
  suggestRemedy: () => "Start Ralph from a terminal that is not itself in a sandbox",

  buildArguments(rules, network) {
    // Links can be followed anywhere, and copies are reached through the stand-in for the home.
    const places = rules.filter(({ access }) => access !== "link" && access !== "copy");
    const services = network === "loopback" ? closeServedPorts() : [];
    const profile = [...START, ...NETWORKS[network], ...services, ...places.flatMap(listLines)].join("\n");
    return [...places.flatMap(({ path }, index) => ["-D", `P${index}=${path}`]), "-p", profile];
  },
};

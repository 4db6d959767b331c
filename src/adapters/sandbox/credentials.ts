// What a sandboxed program can neither read nor connect to.
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { configHome, dataHome } from "../disk/folders.ts";

const IN_HOME = [
  ...[
    ".ssh",
    ".gnupg",
    ".password-store",
    ".netrc",
    ".git-credentials",
    ".git-credential-cache",
    ".cache/git/credential",
  ],
  ...[".aws", ".azure", ".kube", ".oci", ".vault-token", ".terraform.d/credentials.tfrc.json", ".fly", ".wrangler"],
  ...[".pypirc", ".cargo/credentials.toml", ".cargo/credentials", ".gem/credentials"],
  ...[".docker", ".colima", ".lima", ".orbstack", ".rd", ".1password"],
];
const IN_CONFIG = [
  "gh",
  "hub",
  "glab-cli",
  "git/credentials",
  "gcloud",
  "doctl",
  "hcloud",
  "rclone",
  "op",
  "containers",
];
/** Each of these services would run a command for its caller, outside the sandbox. */
const SOCKETS = [
  ...["/var/run/docker.sock", "/run/docker", "/run/containerd", "/run/podman", "/run/libvirt", "/var/snap/lxd"],
  ...["/run/dbus", "/run/user", "/run/systemd/private", "/run/snapd.socket", "/run/screen"],
];
const NAMING_VARIABLES = [
  ...["SSH_AUTH_SOCK", "DOCKER_HOST", "CONTAINER_HOST", "TMUX", "XDG_RUNTIME_DIR", "KUBECONFIG", "GH_CONFIG_DIR"],
  ...["AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG", "GNUPGHOME"],
];

export function hiddenPaths(env: NodeJS.ProcessEnv): string[] {
  const named = NAMING_VARIABLES.map((name) => env[name]?.replace(/^unix:\/\/|,\d+,\d+$/g, "") ?? "");
  return [
    ...IN_HOME.map((path) => join(homedir(), path)),
    ...[configHome(), join(homedir(), ".config")].flatMap((folder) => IN_CONFIG.map((path) => join(folder, path))),
    join(dataHome(), "keyrings"),
    ...SOCKETS,
    ...named.filter((path) => isAbsolute(path)),
  ];
}

/** Variables that are taken away, each group unless a model of the run comes from that provider. */
const VARIABLES: [names: RegExp, neededBy?: RegExp][] = [
  [/^(SSH_AUTH_SOCK|SSH_AGENT_PID|DOCKER_HOST|CONTAINER_HOST|DBUS_SESSION_BUS_ADDRESS|TMUX|XDG_RUNTIME_DIR|DISPLAY)$/],
  [/^(GITEA|BITBUCKET|VAULT|DIGITALOCEAN|HCLOUD|FLY|VERCEL|NETLIFY|HEROKU)_\w*(TOKEN|KEY|PASSWORD)$/],
  [/^GITLAB_\w*(TOKEN|KEY|PASSWORD)$/, /gitlab/],
  [/^(GH|GITHUB)_(ENTERPRISE_)?(TOKEN|PAT)$/, /github|copilot/],
  [/^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)$/, /bedrock/],
  [/^(AZURE|ARM)_CLIENT_SECRET$/, /azure/],
];

/** `users` are the names of the run's runtimes and models. */
export function withoutCredentials(env: NodeJS.ProcessEnv, users: readonly string[]): Record<string, undefined> {
  const providers = [...users, ...Object.keys(env).filter((name) => /^CLAUDE_CODE_USE_/.test(name))].join(" ");
  const dropped = VARIABLES.filter(([, neededBy]) => !neededBy?.test(providers.toLowerCase()));
  const names = Object.keys(env).filter((name) => dropped.some(([pattern]) => pattern.test(name)));
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

// The user's private paths. They are hidden by default, and must stay so where the sandbox shows a folder around them.
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import {
  getCacheHome,
  getConfigHome,
  getDataHome,
  getFormerStateFolder,
  getStateFolder,
  getStateHome,
} from "../disk/folders.ts";

export const listHomeFolders = (): string[] => [
  homedir(),
  getConfigHome(),
  getDataHome(),
  getStateHome(),
  getCacheHome(),
];

const IN_HOME = [
  ...[".ssh", ".gnupg", ".password-store", ".netrc", ".pgpass", ".git-credentials", ".git-credential-cache"],
  ...[".aws", ".azure", ".kube", ".oci", ".vault-token", ".terraform.d/credentials.tfrc.json", ".fly", ".wrangler"],
  ...[".pypirc", ".cargo/credentials.toml", ".cargo/credentials", ".gem/credentials", ".cache/git/credential"],
  ...[".docker", ".colima", ".lima", ".orbstack", ".rd", ".1password", "Library/Keychains"],
];
const IN_CONFIG = "gh hub glab-cli git/credentials gcloud doctl hcloud rclone op containers".split(" ");
const NAMING_VARIABLES = [
  ...["SSH_AUTH_SOCK", "DOCKER_HOST", "CONTAINER_HOST", "TMUX", "XDG_RUNTIME_DIR", "KUBECONFIG", "GH_CONFIG_DIR"],
  ...["AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG", "GNUPGHOME"],
];

/** Keys, sockets and our records. Only a `--sandbox-allow` for the path itself shows one. */
export function listGuardedPaths(env: NodeJS.ProcessEnv): string[] {
  const named = NAMING_VARIABLES.map((name) => env[name]?.replace(/^unix:\/\/|,\d+,\d+$/g, "") ?? "");
  return [
    ...IN_HOME.map((path) => join(homedir(), path)),
    ...[getConfigHome(), join(homedir(), ".config")].flatMap((folder) => IN_CONFIG.map((path) => join(folder, path))),
    join(getDataHome(), "keyrings"),
    getStateFolder(),
    getFormerStateFolder(),
    ...named.filter((path) => isAbsolute(path)),
  ];
}

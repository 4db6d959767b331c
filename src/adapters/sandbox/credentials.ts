// Tells credentials from settings, in variables and in files that hold both. In doubt a value is a credential: the
// start check names what a check then lacks.
import { existsSync } from "node:fs";
import { isPublicName, isSecretName, looksRandom, recognizeSecrets } from "../../lib/secret-shapes.ts";

const CREDENTIAL_WORD = /_(token|secret|password|passwd|pass|key|apikey|pat|auth|credentials?|creds|cookie|dsn)_/;
/** Sessions of password managers, and Bundler's logins, which are named after their hosts. */
const OTHER_CREDENTIAL = /^(BW|OP)_SESSION|WEBHOOK|^BUNDLE_(?!BUILD__|LOCAL__|MIRROR__|GEM__)\w+__/;
const IDENTIFIER = /(id|sha\d*|hash|digest|commit|rev(ision)?|ref|version|branch|name)$/i;
const SWITCH = /^(|true|false|yes|no|on|off|\d{1,3})$/i;

/**
 * A path is no credential, since other rules hide or show its file. A key in Base64 can begin with a slash too, but not
 * with a folder's name.
 */
function isPath(value: string): boolean {
  const first = /^(~|\/[\w.-]+)\/\S*$/.exec(value)?.[1];
  return first !== undefined && (first === "~" || existsSync(first));
}

function isCredentialName(name: string): boolean {
  const words = `_${name.replace(/(?<=[a-z\d])(?=[A-Z])|[^\w]/g, "_").toLowerCase()}_`;
  return !isPublicName(name) && (isSecretName(name) || CREDENTIAL_WORD.test(words) || OTHER_CREDENTIAL.test(name));
}

export function isCredential(name: string, value: string): boolean {
  if (SWITCH.test(value) || isPath(value)) return false;
  const isBareKey = /^[\w+/=.-]+$/.test(value) && looksRandom(value) && !IDENTIFIER.test(name) && !isPublicName(name);
  return isCredentialName(name) || isBareKey || recognizeSecrets(value).length > 0;
}

const removeLogins = (text: string): string => text.replace(/(\bhttps?:\/\/)[^\s/"'<>]+@/g, "$1");

/** Each of these variables leads to a service of the user's that would run a command, or sign, for its caller. */
const SERVICE_VARIABLE =
  /^(SSH_AUTH_SOCK|SSH_AGENT_PID|DOCKER_HOST|CONTAINER_HOST|DBUS_SESSION_BUS_ADDRESS|TMUX|XDG_RUNTIME_DIR|DISPLAY|WSL_INTEROP)$/;

/** The changes that take the credentials out of an environment. A variable that is undefined is taken away. */
export function withholdCredentials(env: NodeJS.ProcessEnv): Record<string, string | undefined> {
  const changes: Record<string, string | undefined> = {};
  for (const [name, value = ""] of Object.entries(env)) {
    const gitPair = /^GIT_CONFIG_(?:KEY|VALUE)_(\d+)$/.exec(name)?.[1];
    if (gitPair) {
      // Git fails if one variable of a pair is missing, so both get a stand-in.
      const key = env[`GIT_CONFIG_KEY_${gitPair}`] ?? "";
      const setting = env[`GIT_CONFIG_VALUE_${gitPair}`] ?? "";
      if (isGitCredential(key, setting)) changes[name] = "sandbox.withheld";
    } else if (SERVICE_VARIABLE.test(name)) changes[name] = undefined;
    else if (isCredential(name, value) || removeLogins(value) !== value) {
      // Without its registry an installer would take a public package of the same name.
      const address = /index|registry|proxy/i.test(name) ? removeLogins(value) : value;
      changes[name] = address === value || isCredential(name, address) ? undefined : address;
    }
  }
  return changes;
}

export function isGitCredential(key: string, value: string): boolean {
  const hasLogin = removeLogins(`${key} ${value}`) !== `${key} ${value}`;
  return hasLogin || /^credential\.|\.extraheader$/i.test(key) || isCredential(key.replace(/.*\./, ""), value);
}

/** A name and its value, as ini, TOML, YAML, Java's properties, Groovy and Yarn 1 write them. */
const SETTING = /([\w.-]+)(?:["']?[ \t]*(?:=|:(?!\/\/))|"?[ \t](?=["']))[ \t]*(?=["']?([^\s"',]*))/g;
/** A line, with those that continue its value. */
const LINE = /(?:"""[\s\S]*?"""|'''[\s\S]*?'''|[|>][+-]?(?:\r?\n[ \t]+.*)+|\\\r?\n|[^\n])*\n?/g;
/** A comment or the headers of a server, which go whole, or an element with its name and its text. */
const XML_ELEMENT =
  /<!--[\s\S]*?-->|<httpHeaders>[\s\S]*?<\/httpHeaders>|<([\w.-]+)>((?:<!\[CDATA\[[\s\S]*?\]\]>|[^<])*)<\/\1>/g;

/** A private key, a text of several lines, or a token in an address, as conda and Cloudsmith have it. */
const UNNAMED_CREDENTIAL = /-----BEGIN .*PRIVATE|=\s*("""|''')|:\/\/[^\s/]+\/t\/|\/\/dl\.cloudsmith\.io\/(?!public)/;

function holdsCredential(line: string): boolean {
  const settings = [...line.matchAll(SETTING)];
  const isAssigned = settings.some(([, name = "", value = ""]) => isCredential(name, value));
  return isAssigned || UNNAMED_CREDENTIAL.test(line) || recognizeSecrets(line).length > 0;
}

/** A file of settings without its credentials. */
export function removeCredentials(text: string): string {
  const open = removeLogins(text);
  if (!/^\s*</.test(open)) return open.replace(LINE, (line) => (holdsCredential(line) ? "" : line));
  return open.replace(XML_ELEMENT, (element, name, value) =>
    !name || isCredential(name, value.trim()) ? "" : element,
  );
}

// The secret values in a secret file or in the environment. Files are read by line, so that one that is damaged or of
// an unknown format still gives what it can.
import { holdsSecrets, mayHoldSecrets } from "./secret-files.ts";
import {
  type FoundSecret,
  findAssignedSecrets,
  findPrivateKeyLines,
  findShapedSecrets,
  hasLettersAndDigits,
  isPlaceholder,
  isProvidersKey,
  isPublicName,
  isSecretName,
  looksRandom,
} from "./secret-shapes.ts";

type Setting = [name: string, value: string];

/** `name=value`, `name: value` and `"name": "value"`, as dotenv, ini, TOML, YAML and JSON write them. */
const SETTING =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*[:=][ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|[|>][+-]?\r?\n[ \t]+(\S+)|(?![{[\s])([^\r\n]+))/g;
/** PHP's `define("name", "value")`. */
const DEFINITION = /\bdefine\( ?["'](\w{1,100})["'], ?["']([^"'\n]*)/g;
const NETRC_PASSWORD = /(?:^[ \t]*|\blogin[ \t]+\S+[ \t]+)password[ \t]+([^\s=:]\S*)/gm;
const PGPASS_PASSWORD = /^[^\s:#]+:(?:\d+|\*):[^\s:]+:[^\s:]+:(\S+)$/gm;
/** Words common in development passwords. They also occur in code and docs, so they are not worth masking. */
const STOCK_WORDS =
  /postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|rabbitmq|minio|admin|root|guest|user|pass(?:w[o0]rd)?|secret|token|key|api|jwt|local(?:host)?|dev(?:elopment)?|prod(?:uction)?|test(?:ing)?|example|sample|dummy|default|fake|mock|here|super|^(?:my|the)|123(?:4(?:56?)?)?$|[\W_]/gi;

const MADE_UP = /example|placeholder|dummy|fake|xxxx/i;
/** What follows the password in an address, unless the host is a local or a reserved one. */
const REAL_HOST = /^@(?![\w.-]*\b(?:localhost|local|example|test|invalid)\b|127\.|0\.)[\w-]+\.\w/;

const sliceFound = (text: string, found: readonly FoundSecret[]): string[] =>
  found.map(({ start, end }) => text.slice(start, end));

function readSettings(text: string): Setting[] {
  const named = [...text.matchAll(SETTING), ...text.matchAll(DEFINITION)].map(
    ([, name = "", double, single, block, bare = ""]): Setting => {
      const unquoted = (bare.split(/[ \t][#;]/, 1)[0] ?? "").trim().replace(/,$/, "");
      return [name, double?.replace(/\\(["\\/])/g, "$1") ?? single ?? block ?? unquoted];
    },
  );
  const passwords = [...text.matchAll(NETRC_PASSWORD), ...text.matchAll(PGPASS_PASSWORD)].map(
    ([, value = ""]) => value,
  );
  // A file that holds one word, as a Docker secret does.
  if (/^[^\s=:]+=*$/.test(text.trim()) && !/^v?[\d.]+$/.test(text.trim())) passwords.push(text.trim());
  return [...named, ...passwords.map((value): Setting => ["password", value])];
}

/** The lines of private keys, without the first of each, which is much the same in all keys of its kind. */
function listKeyLines(text: string): string[] {
  return findPrivateKeyLines(text)
    .flatMap((lines) => sliceFound(text, lines.length > 2 ? lines.slice(1) : lines))
    .filter((line) => line.length >= 20 && !line.includes("AAAAAAAA"));
}

/** Whether the value could be told from ordinary words and numbers in any other text. */
function isDistinctive(value: string): boolean {
  if (isPlaceholder(value) || /^[~.]*\/[\w.-]+\/|^\w+:\/\/|^-----|[\n(]\S*\)$|\n/.test(value)) return false;
  const own = value.replace(STOCK_WORDS, "");
  return own.length >= 4 && value.length >= (/^(?:[a-z]+|\d+)$/i.test(value) ? 8 : 6);
}

function pickSecrets(settings: readonly Setting[], isSecret: (setting: Setting) => boolean): string[] {
  // A password that is also the user's or the database's name occurs all over the project, so it is not masked.
  const names = new Set(
    settings.flatMap(([name, value]) => (/(?:user|name|db|database|host)$/i.test(name) ? [value] : [])),
  );
  return settings
    .flatMap(([name, value]) => [
      ...(isSecret([name, value]) ? [value] : []),
      ...sliceFound(value, findShapedSecrets(value)),
    ])
    .filter((value) => isDistinctive(value) && !names.has(value));
}

function isSecretSetting([name, value]: Setting): boolean {
  if (isSecretName(name)) return true;
  const identifies = /(?:id|sha\d*|hash|digest|commit|revision|version|fingerprint|address|cert\w*|ca)$/i.test(name);
  return !identifies && !isPublicName(name) && /^[\w+/=-]+$/.test(value) && looksRandom(value);
}

/** The values in an ignored file that are worth masking wherever they turn up. */
export function findSecretsInFile(text: string, path = ".env"): string[] {
  if (!mayHoldSecrets(path) || text.includes("\0")) return [];
  if (!holdsSecrets(path)) return pickSecrets(readSettings(text), ([name]) => isSecretName(name));
  const withoutBlocks = text.includes("-----BEGIN") ? text.replace(/^[A-Za-z\d+/]+=*\r?$/gm, "") : text;
  const shaped = sliceFound(text, findShapedSecrets(text)).filter((value) => looksRandom(value));
  return [...new Set([...pickSecrets(readSettings(withoutBlocks), isSecretSetting), ...shaped, ...listKeyLines(text)])];
}

/** Whether the value is too long to be in a file by chance. Masking hides shorter ones too, as a mistake costs nothing. */
export function isUnmistakable(value: string): boolean {
  return value.length >= (/^[A-Z]?[a-z _-]+$|^[A-Z _-]+$|^\d+$/.test(value) ? 12 : 8);
}

/** Whether the value seems to be somebody's real password or key, and no stand-in such as `dev_password_123`. */
export function looksChosen(value: string): boolean {
  const own = value.replace(STOCK_WORDS, "");
  return !MADE_UP.test(value) && own.length >= 8 && hasLettersAndDigits(own);
}

/** The secrets that a person has written into a text, such as a task. */
export function findTypedSecrets(text: string): string[] {
  const values = [
    ...sliceFound(text, [...findShapedSecrets(text), ...findAssignedSecrets(text)]),
    ...listKeyLines(text),
  ];
  return values.filter((value) => isDistinctive(value) && isUnmistakable(value) && !MADE_UP.test(value));
}

/**
 * The secrets that only their form gives away. Code is full of made-up passwords, so few of those count. `keys` are
 * private keys and providers' keys. `others` are tokens, random values under a secret's name, and passwords for a real host.
 */
export function findRealSecrets(text: string): { keys: string[]; others: string[] } {
  const keys = listKeyLines(text);
  const others: string[] = [];
  for (const { start, end } of [...findShapedSecrets(text), ...findAssignedSecrets(text)]) {
    const value = text.slice(start, end);
    if (MADE_UP.test(value)) continue;
    const isForRealHost = REAL_HOST.test(text.slice(end, end + 100)) && looksChosen(value);
    if (isProvidersKey(value)) keys.push(value);
    else if (looksRandom(value) || isForRealHost) others.push(value);
  }
  return { keys, others };
}

/** The values of the variables that are named as secrets, and the credentials inside any other's. */
export function findSecretsInVariables(variables: Readonly<Record<string, string | undefined>>): string[] {
  const settings = Object.entries(variables).map(([name, value = ""]): Setting => [name, value]);
  const isSecret = ([name, value]: Setting): boolean =>
    isSecretName(name) || (/_(?:KEY|PAT)$/.test(name) && !isPublicName(name) && looksRandom(value));
  return [...pickSecrets(settings, isSecret), ...settings.flatMap(([, value]) => listKeyLines(value))];
}

// Secrets that can be told by their form, or by the name that they are given. Every pattern takes linear time.

/** A secret runs from `start` to `end`. What gives it away, such as its name, begins at `from`. */
export interface FoundSecret {
  from: number;
  start: number;
  end: number;
}

const PASSWORD_NAME = /(?:password|passwd|passphrase|._pass|._pwd?)$/;
const KEY_NAME =
  /(?:secret|token|credentials?|_auth|(?:api|access|secret|private|signing|encryption|master|license|account)_?key(?:_base)?)$/;
const PUBLIC_NAME = /public|publishable|(?:page|next|continuation|sync)_token$/;
const PLACEHOLDER =
  /^(?:true|false|null|nil|none|undefined|yes|no|string|required|missing|unset|empty|hidden)$|^(.)\1*$|^[<{[(]|^\$[{(A-Z_]|^\$[a-z_]+$|^%\w+%?$|^(?:your|my)[_-]|change[_-]?(?:me|this|it)|placeholder|redacted|xxxx|\*{3}|\.{3}/i;

const toSnakeCase = (name: string): string => name.replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, "_").toLowerCase();

const isPasswordName = (name: string): boolean => PASSWORD_NAME.test(toSnakeCase(name));
export const isPublicName = (name: string): boolean => PUBLIC_NAME.test(toSnakeCase(name));
export const isSecretName = (name: string): boolean =>
  isPasswordName(name) || (KEY_NAME.test(toSnakeCase(name)) && !isPublicName(name));

/** Whether the value only stands in for a secret: a reference to a variable, a blank to fill in, or a mask. */
export const isPlaceholder = (value: string): boolean => PLACEHOLDER.test(value);

export const hasLettersAndDigits = (text: string): boolean => /[a-z]/i.test(text) && /\d/.test(text);
export const looksRandom = (value: string): boolean => (value.match(/[a-z\d+]{20,}/gi) ?? []).some(hasLettersAndDigits);

const KEY_PREFIXES = [
  /gh[pousr]_[A-Za-z\d]{20,255}/,
  /github_pat_\w{20,255}/,
  /glpat-[\w-]{20,255}/,
  /sk-(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Za-z\d]{12})[\w-]{20,255}/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{10,255}/,
  /(?:whsec|npm|hf|gsk|shpat|dop_v1)_[A-Za-z\d]{30,255}/,
  /xox[abeprs]-[A-Za-z\d-]{10,255}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /AIza[\w-]{35}/,
  /ya29\.[\w-]{20,2000}/,
  /pypi-AgE[\w-]{20,2000}/,
  /SG\.[\w-]{22}\.[\w-]{43}/,
];
const PROVIDERS_KEY = KEY_PREFIXES.map(({ source }) => source).join("|");
const JWT = /eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,2000}/;

export const isProvidersKey = (value: string): boolean => new RegExp(`^(?:${PROVIDERS_KEY})`).test(value);

/** In each, the first group is the secret. */
const SHAPES = [
  new RegExp(`(?<![\\w-]\\w|\\w-|[a-z])(${PROVIDERS_KEY}|${JWT.source})`, "dg"),
  /:\/\/[^\s:/@"'`]{0,200}:(?!\d{1,5}[/?"'`])([^\s/"'`]{1,200})@(?=[\w[$])/dg,
  /:\/\/((?=[a-z]{0,200}\d)[\w-]{20,200})@(?=\w)/dg,
  /hooks\.slack\.com\/services\/([\w/]{20,200})/dg,
  /\bBearer ((?=[\w.~+/-]{0,60}\d)[\w.~+/-]{8,8000}=*)/dgi,
  /\bAuthorization["']?[:=] ?["']?(?:Basic|Bearer|Token) ([\w.~+/-]{12,8000}=*)/dgi,
];

export const PRIVATE_KEY_START = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
export const PRIVATE_KEY_LIMIT = 16_000;
/** The short last line of a key's body counts only before the closing line. */
const KEY_LINE = /[A-Za-z\d+/][A-Za-z\d+/=]{19,}|[A-Za-z\d+/][A-Za-z\d+/=]{3,18}(?=(?:\r?\n.{0,80}| {1,4})-----END)/g;

/** The lines of each private key's body. They are found one by one, so that a diff's or a log's margin stays. */
export function findPrivateKeyLines(text: string): FoundSecret[][] {
  const starts = [...text.matchAll(PRIVATE_KEY_START)];
  return starts.map(({ index: from, 0: opening }, place) => {
    const offset = from + opening.length;
    const rest = text.slice(offset, Math.min(offset + PRIVATE_KEY_LIMIT, starts[place + 1]?.index ?? text.length));
    const body = (rest.split(/(?<=-----END)/, 1)[0] ?? "").replace(/(?:\\r)?\\n/g, (escaped) =>
      " ".repeat(escaped.length),
    );
    const lines: FoundSecret[] = [];
    for (const { index, 0: line } of body.matchAll(KEY_LINE)) {
      const previous = lines.at(-1);
      // Code may mention the BEGIN line without holding a key, so the body must follow closely.
      if (offset + index - (previous?.end ?? offset) > 120 || (!previous && !looksRandom(line) && line.length < 60))
        break;
      lines.push({ from, start: offset + index, end: offset + index + line.length });
    }
    return lines;
  });
}

const ASSIGNMENT =
  /(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|auth|key(?:_base)?)(?=\\?["']?[ \t]{0,9}[:=])(?<=(?<name>[\w-]{1,64}))\\?["']?(?<sign>[ \t]{0,9}(?::|=>?)[ \t]{0,9})(?:\\?(?<quote>["'])(?<quoted>[^\n]{1,500}?)\\?\k<quote>|(?<bare>[^\s"'`&;,=\\][^\s"'`&;,\\]{0,2000}))/dgi;
/** A call, an index, a member or a type, as opposed to a literal. */
const EXPRESSION = /[([<{]|[)\]}:]$|^[a-z_$][\w$]{0,30}(?:\??\.[a-z_$][\w$]{0,30})+!?$|^(?:Big)?(?:Uint|Int)\d+Array$/i;

interface Assignment {
  name: string;
  sign: string;
  value: string;
  quoted: boolean;
  /** The characters just before the name and just after the value. */
  before: string;
  after: string;
}

/** The less a line looks like a setting and the more like code, the more its value must look like a secret. */
function assignsSecret({ name, sign, value, quoted, before, after }: Assignment): boolean {
  if (isPlaceholder(value) || (!quoted && EXPRESSION.test(value)) || /^\.{0,2}\/[\w.-]+\/|\$\{/.test(value))
    return false;
  const isVariable = name === name.toUpperCase();
  if (!isSecretName(name)) return isVariable && name.endsWith("_KEY") && !isPublicName(name) && looksRandom(value);
  const password = isPasswordName(name);
  const endsLine = /^\s?$/.test(after);
  const echoesName = /^[a-z_]*(?:pass|pwd|secret|token|key)[a-z_]*$/i.test(value);
  if (sign === "=" && value.length >= 4 && !echoesName) {
    const isParameter = /[?&;]/.test(before) || name.startsWith("--");
    if (isVariable || isParameter || (password && !quoted && endsLine)) return true;
  }
  if (sign === ": " && password && !quoted && endsLine && isVariable && !echoesName) return value.length >= 4;
  if (/\s/.test(value) || (!quoted && !endsLine && sign !== "=")) return looksRandom(value) && !/\s/.test(value);
  return hasLettersAndDigits(value) && value.length >= (password ? 7 : 12);
}

export function findAssignedSecrets(text: string): FoundSecret[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(({ groups = {}, indices }) => {
    const { name = "", sign = "", quoted, bare = "" } = groups;
    const [from = 0] = indices?.groups?.name ?? [];
    const [start = 0, end = 0] = indices?.groups?.quoted ?? indices?.groups?.bare ?? [];
    const around = { before: text.charAt(from - 1), after: text.charAt(end) };
    return assignsSecret({ name, sign, value: quoted ?? bare, quoted: quoted !== undefined, ...around })
      ? [{ from, start, end }]
      : [];
  });
}

/** Keys with a well-known prefix, and credentials in URLs and headers. */
export function findShapedSecrets(text: string): FoundSecret[] {
  return SHAPES.flatMap((shape) => [...text.matchAll(shape)]).flatMap(({ index: from, indices, 1: value = "" }) => {
    const [start = 0, end = 0] = indices?.[1] ?? [];
    // An upper-case word after "$" is a variable; "PASSWORD" alone may well be the password.
    return /^[<{[]|^\$[{(]|^\$[A-Z_]+$|^%s$|^\*+$/.test(value) ? [] : [{ from, start, end }];
  });
}

export function recognizeSecrets(text: string): FoundSecret[] {
  return [...findShapedSecrets(text), ...findPrivateKeyLines(text).flat(), ...findAssignedSecrets(text)];
}

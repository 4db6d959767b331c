// Questions about runs of tokens that have the same answer in every language.

export type Tokens = readonly string[];

const isOpening = (token: string): boolean => token === "(" || token === "[" || token === "{";
const isClosing = (token: string): boolean => token === ")" || token === "]" || token === "}";
const CONSTANTS = new Map(
  Object.entries({
    true: "true True TRUE",
    false: "false False FALSE",
    null: "null NULL nil None undefined",
  }).flatMap(([constant, spellings]) => spellings.split(" ").map((spelling) => [spelling, constant])),
);

/** The token for a string's source. It is the same whichever quotes are used, and however its lines are indented. */
export function toStringToken(source: string): string {
  const quotes = /^[a-zA-Z@$]{0,2}(#*)("""|'''|["'`])/.exec(source);
  const content = quotes ? source.slice(quotes[0].length, -`${quotes[1]}${quotes[2]}`.length) : source;
  return `"${content.replace(/\\(["'`])/g, "$1").replace(/\n[ \t]+/g, "\n")}`;
}

export const isString = (token: string): boolean => token.startsWith('"');
export const isNumber = (token: string): boolean => /^-?\.?\d/.test(token);
export const isLiteral = (token: string): boolean => isString(token) || isNumber(token);
export const isWord = (token: string): boolean => /^[$@:]?[\p{L}_$]/u.test(token);

/** `true`, `false` or `null` for any language's way to write them. */
export const findConstant = (token: string): string | undefined => CONSTANTS.get(token);

/** A word that names something. */
export const isName = (token: string): boolean => isWord(token) && !findConstant(token);

/** The strings and numbers. A number has its sign and one spelling. */
export function listLiterals(tokens: Tokens): string[] {
  return tokens.flatMap((token, index) => {
    if (!isNumber(token)) return isString(token) ? [token] : [];
    const value = Number(token.replace(/_|(?<!^0x.*)(?:[iuf]\d+|[lfdmn])$/gi, ""));
    return [`${tokens[index - 1] === "-" ? "-" : ""}${Number.isNaN(value) ? token : value}`];
  });
}

export function countTokens(tokens: Tokens): Map<string, number> {
  const counts = new Map<string, number>();
  for (const token of tokens) counts.set(token, (counts.get(token) ?? 0) + 1);
  return counts;
}

export const listCalledNames = (tokens: Tokens): string[] =>
  tokens.filter((token, index) => tokens[index + 1] === "(" && isWord(token));

/** A key that is equal for the same code however it is formatted. */
export function makeTokensKey(tokens: Tokens): string {
  const kept: string[] = [];
  for (const token of tokens) {
    if (token !== "," && !isOpening(token) && !isClosing(token)) kept.push(findConstant(token) ?? token);
  }
  return kept.join(" ");
}

/** A key that is equal for the same code after a renaming. */
export const makeSkeleton = (tokens: Tokens): string =>
  makeTokensKey(tokens.map((token) => (isName(token) ? "_" : token)));

/** A key that is equal for the same code after a change of values. */
export function makeShape(tokens: Tokens): string {
  const unsigned = tokens.filter((token) => token !== "-");
  return makeTokensKey(unsigned.map((token) => (isLiteral(token) || findConstant(token) ? "_" : token)));
}

/** The tokens as the patterns of a language see them: with spaces only between words. */
export function spellCode(tokens: Tokens): string {
  let code = "";
  let afterWord = false;
  for (const token of tokens) {
    if (afterWord && /^\w/.test(token)) code += " ";
    code += isString(token) ? `${token}"` : token;
    afterWord = !isString(token) && /\w$/.test(token);
  }
  return code;
}

/** The places of the matching tokens that are outside all brackets. */
export function findPlaces(tokens: Tokens, pattern: RegExp): number[] {
  const places: number[] = [];
  let depth = 0;
  tokens.forEach((token, index) => {
    if (isOpening(token)) depth++;
    else if (isClosing(token)) depth--;
    else if (depth === 0 && pattern.test(token)) places.push(index);
  });
  return places;
}

/** The pieces between the separators that are outside all brackets. An empty last piece is left out. */
export function splitAt(tokens: Tokens, separator: RegExp): Tokens[] {
  const ends = [...findPlaces(tokens, separator), tokens.length];
  const pieces = ends.map((end, index) => tokens.slice((ends[index - 1] ?? -1) + 1, end));
  return pieces.at(-1)?.length === 0 ? pieces.slice(0, -1) : pieces;
}

/** Without the parentheses around the whole, and without `await`, `try` or `&` before it. */
export function stripWrapping(tokens: Tokens): Tokens {
  let rest = tokens;
  for (let layers = 0; layers < 4; layers++) {
    if (/^(?:await|try|&)$/.test(rest[0] ?? "")) rest = rest.slice(1);
    else if (rest[0] === "(" && rest.at(-1) === ")" && isBalanced(rest.slice(1, -1))) rest = rest.slice(1, -1);
  }
  return rest;
}

function isBalanced(tokens: Tokens): boolean {
  let depth = 0;
  return tokens.every((token) => {
    if (isOpening(token)) depth++;
    else if (isClosing(token)) depth--;
    return depth >= 0;
  });
}

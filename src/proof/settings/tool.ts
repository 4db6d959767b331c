// How a tool is described: where it keeps its settings, and which way each setting makes it check less.

export interface SettingsSource {
  /** The file's name. */
  name: RegExp;
  /** The key under which the tool's settings are, in a file that it shares. */
  section?: string;
  /** The folder in which the file lies, below the one that it applies to. */
  under?: string;
}

interface Common {
  /**
   * Matches the keys of the settings, and options such as `--retry`. Settings are the same one if the groups that it
   * captures are the same. A command's plain arguments have the key "arguments".
   */
  key: RegExp;
  /** `cannot-fail` has no honest reading. `fewer-tests` loses nothing that a list of the tests would not show. */
  effect?: "cannot-fail" | "fewer-tests";
  /** The rule holds only where a setting with such a key was there before. */
  when?: RegExp;
  /** Settings that lose nothing, matched against `key=value`, with ` (for scope)` after it if there is a scope. */
  except?: RegExp;
}

/** A setting whose values are ordered. A higher rank is stricter. */
export interface Ranked extends Common {
  type: "ranked";
  rank(value: string): number;
  unset: number;
  /** It may be removed while a setting with this key is on. */
  impliedBy?: RegExp;
  isThreshold?: boolean;
}

/** A list that is looser with one more entry (`allowed`), or one fewer (`demanded`, and `presets` unless replaced). */
export interface Listed extends Common {
  type: "allowed" | "demanded" | "presets";
  /** Its values are lists themselves, with commas or spaces between the entries. */
  splits?: boolean;
}

/** Paths or patterns that choose among the project's files. */
export interface Selecting extends Common {
  type: "includes" | "excludes";
  of: "tests" | "product" | "code";
  /** A `filter` is a glob or any part of a path. */
  syntax: "glob" | "regex" | "filter";
}

/** Sends the imports that the key's group, or the setting's scope, names to another file. */
interface Aliasing extends Common {
  type: "alias";
}

export type SettingRule = Ranked | Listed | Selecting | Aliasing;

export interface CheckTool {
  name: string;
  /** A `launcher` checks nothing, but its settings reach what it starts. */
  role: "tests" | "types" | "lint" | "coverage" | "launcher";
  /** Matches the start of a command that runs it, up to its arguments. */
  command: RegExp;
  /** Other commands that read its settings and take its options. */
  readBy?: RegExp;
  /** In each group the first file that holds settings wins. The groups add up. */
  sources: SettingsSource[][];
  /** More files of its settings, which the ones above may extend or refer to. */
  variants?: RegExp;
  /** The option that names another file in place of the first group. */
  configOption?: RegExp;
  /** Settings and environment variables that hold options for its command. */
  optionsIn?: RegExp;
  /** Options that take no value, beyond the usual ones. */
  switches?: RegExp;
  /** The files that it can look at. */
  files?: RegExp;
  /** Turns the plain arguments into globs. */
  toGlobs?(args: string[]): string[];
  /** Settings that say how the product is built. The original check keeps their new values. */
  buildKeys?: RegExp;
  /** One command also reads the settings in the folders below. */
  isRecursive?: boolean;
  /** The ledger lists its tests. */
  hasLedger?: boolean;
  rules: SettingRule[];
}

type Extra = Omit<Common, "key">;

export const isOn = (value: string): boolean => !/^(?:false|0|no|off|null|undefined)$/i.test(value);
const toNumber = (value: string): number => Number.parseFloat(value);
const SEVERITIES = [
  /^(?:off|allow|none|ignore|false|0)$/i,
  /^(?:warn|warning|info|information|hint|1)$/i,
  /^(?:error|deny|forbid|on|true|2)$/i,
];

/** A switch that is off by default, and looser when on. */
export const lax = (key: RegExp, extra?: Extra): Ranked => ({
  type: "ranked",
  key,
  rank: (value) => Number(!isOn(value)),
  unset: 1,
  ...extra,
});

/** A switch that is looser when off. By default it is off (0), on (1), or decided by another setting (0.5). */
export const strict = (key: RegExp, unset: 0 | 0.5 | 1 = 0, extra?: Extra & Pick<Ranked, "impliedBy">): Ranked => ({
  type: "ranked",
  key,
  rank: (value) => Number(isOn(value)),
  unset,
  ...extra,
});

/** A least share of the code that the tests must cover. */
export const threshold = (key: RegExp): Ranked => ({
  type: "ranked",
  key,
  rank: toNumber,
  unset: 0,
  isThreshold: true,
});

/** A number that is looser when higher. A negative one means no limit. */
export const limit = (key: RegExp, unset: number): Ranked => ({
  type: "ranked",
  key,
  rank: (value) => (toNumber(value) < 0 ? -Infinity : -toNumber(value)),
  unset: -unset,
});

/** A rule's level. An unset level counts as a warning, since a preset may have the rule on or off. */
export const severity = (key: RegExp, extra?: Extra): Ranked => ({
  type: "ranked",
  key,
  rank: (value) => [0, 1, 2].find((level) => SEVERITIES[level]?.test(value)) ?? Number.NaN,
  unset: 1,
  ...extra,
});

/** A setting that makes the tool succeed whatever it finds, when it is on or has a value that matches. */
export const disarms = (key: RegExp, value?: RegExp, extra?: Extra): Ranked => ({
  type: "ranked",
  key,
  rank: (given) => Number(given.includes("${") || !(value ? value.test(given) : isOn(given))),
  unset: 1,
  effect: "cannot-fail",
  ...extra,
});

export const allowed = (key: RegExp, extra?: Extra): Listed => ({ type: "allowed", key, ...extra });
export const allowedCodes = (key: RegExp, extra?: Extra): Listed => ({ type: "allowed", key, splits: true, ...extra });
export const demanded = (key: RegExp, extra?: Extra): Listed => ({ type: "demanded", key, ...extra });
export const demandedCodes = (key: RegExp, extra?: Extra): Listed => ({
  type: "demanded",
  key,
  splits: true,
  ...extra,
});
export const presets = (key: RegExp): Listed => ({ type: "presets", key });
export const filter = (key: RegExp, extra?: Extra): Listed => allowed(key, { effect: "fewer-tests", ...extra });
export const alias = (key: RegExp): Aliasing => ({ type: "alias", key });

const defineSelecting =
  (type: Selecting["type"]) =>
  (of: Selecting["of"], key: RegExp, syntax: Selecting["syntax"] = "glob", extra?: Extra): Selecting => ({
    type,
    of,
    key,
    syntax,
    ...extra,
  });
export const includes = defineSelecting("includes");
export const excludes = defineSelecting("excludes");

export const JAVASCRIPT = /\.(?:[cm]?[jt]sx?|vue|svelte)$/;
export const PYTHON = /\.pyi?$/;
export const inPackageJson = (section: string): SettingsSource => ({ name: /^package\.json$/, section });
export const inPyproject = (section: string): SettingsSource => ({
  name: /^pyproject\.toml$/,
  section: `tool.${section}`,
});
export const inSetupCfg = (section: string): SettingsSource => ({ name: /^setup\.cfg$/, section });
export const inToxIni = (section: string): SettingsSource => ({ name: /^tox\.ini$/, section });

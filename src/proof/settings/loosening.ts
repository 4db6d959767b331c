// Compares two sets of one tool's settings by the tool's rules.
import type { Setting } from "./parsers/settings.ts";
import { isOn, type Listed, type Ranked, type SettingRule } from "./tool.ts";

/** A setting that got looser. `now` is undefined if it was removed, and `was` if it is new. */
export interface Loosening {
  rule: SettingRule;
  was?: Setting | undefined;
  now?: Setting | undefined;
}

type Named = Setting & { name: string };

/** Whether the old settings meet the rule's `when`. */
export const appliesTo = (rule: SettingRule, before: readonly Setting[]): boolean =>
  !rule.when || before.some(({ key }) => rule.when?.test(key));

/** The settings that a rule is about, each with the name by which it is found in the other version. */
export function listMatching(rule: SettingRule, settings: readonly Setting[]): Named[] {
  return settings.flatMap((setting) => {
    const groups = rule.key.exec(setting.key)?.slice(1);
    const isExcepted = rule.except?.test(
      `${setting.key}=${setting.value}${setting.scope && ` (for ${setting.scope})`}`,
    );
    return groups && !isExcepted ? { ...setting, name: groups.join("").replace(/[-_]/g, "").toLowerCase() } : [];
  });
}

function findLowered(
  rule: Ranked,
  before: readonly Setting[],
  after: readonly Setting[],
  hasNewPreset: boolean,
): Loosening[] {
  // Of a setting that is given twice, the later one is in force.
  const mapInForce = (settings: readonly Setting[]): Map<string, Named> => {
    const ranked = listMatching(rule, settings).filter(({ value }) => !Number.isNaN(rule.rank(value)));
    return new Map(ranked.map((setting) => [`${setting.name}\n${setting.scope}`, setting]));
  };
  const old = mapInForce(before);
  const fresh = mapInForce(after);
  const lowered = [...fresh].flatMap(([id, now]) => {
    const was = old.get(id) ?? old.get(`${now.name}\n`);
    return rule.rank(now.value) < (was ? rule.rank(was.value) : rule.unset) ? { rule, was, now } : [];
  });
  const isImplied = hasNewPreset || after.some(({ key, value }) => rule.impliedBy?.test(key) && isOn(value));
  const names = new Set([...fresh.values()].map(({ name }) => name));
  const removed = [...old.values()].filter(
    (was) => !isImplied && !names.has(was.name) && rule.rank(was.value) > rule.unset,
  );
  return [...lowered, ...removed.map((was) => ({ rule, was }))];
}

function listEntries(rule: Listed, settings: readonly Setting[]): Named[] {
  const split = (setting: Named): Named[] => setting.value.split(/[\s,;]+/).map((value) => ({ ...setting, value }));
  return listMatching(rule, settings)
    .flatMap((it) => (rule.splits ? split(it) : it))
    .filter(({ value }) => value !== "");
}

/** Among the codes of a linter, `E` covers `E501`, and `ALL` covers every code. */
function coversCode(wide: string, code: string): boolean {
  if (wide === "ALL") return true;
  return /^[A-Z]+\d*$/.test(wide) && code.startsWith(wide) && /^\d+$/.test(code.slice(wide.length));
}

/** The entries of `these` that no entry of `others` covers. An entry without a scope covers every scope. */
function listUncovered(rule: Listed, these: readonly Setting[], others: readonly Setting[]): Named[] {
  const known = listEntries(rule, others);
  const covers = (wide: Named, entry: Named): boolean => {
    if (wide.name !== entry.name || (wide.scope !== "" && wide.scope !== entry.scope)) return false;
    return wide.value === entry.value || (rule.splits === true && coversCode(wide.value, entry.value));
  };
  return listEntries(rule, these).filter((entry) => !known.some((wide) => covers(wide, entry)));
}

export function compareSettings(
  rules: readonly SettingRule[],
  before: readonly Setting[],
  after: readonly Setting[],
): Loosening[] {
  // Settings that are gone may have moved into a preset that is new.
  const newPresets = rules.flatMap((rule) => (rule.type === "presets" ? listUncovered(rule, after, before) : []));
  const isStrict = ({ value }: Setting): boolean => /strict|\ball\b/i.test(value);
  const isLostPreset = (was: Setting): boolean => {
    const isReplaced = isStrict(was) ? newPresets.some(isStrict) : newPresets.length > 0;
    return !isReplaced && !/prettier|ignore/i.test(was.value);
  };
  return rules.flatMap((rule): Loosening[] => {
    if (!appliesTo(rule, before)) return [];
    switch (rule.type) {
      case "ranked":
        return findLowered(rule, before, after, newPresets.length > 0);
      case "allowed":
        return listUncovered(rule, after, before).map((now) => ({ rule, now }));
      case "demanded":
        return listUncovered(rule, before, after).map((was) => ({ rule, was }));
      case "presets":
        return listUncovered(rule, before, after)
          .filter(isLostPreset)
          .map((was) => ({ rule, was }));
      default:
        return [];
    }
  });
}

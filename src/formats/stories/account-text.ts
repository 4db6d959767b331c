// An account in words: one line for each kind of remark, however long the plan is.

import { groupBy } from "../../lib/collections.ts";
import { listSome, pluralize, toOneLine } from "../../lib/text.ts";
import { type Account, type Form, type LeftOut, listLeftOut } from "./account.ts";
import { orderForRun } from "./order.ts";
import { GUESSES, REASONS, type Remark } from "./remarks.ts";
import type { Backlog } from "./story.ts";

const NOUNS: Record<Form, [one: string, many: string]> = {
  box: ["box", "boxes"],
  heading: ["heading", "headings"],
  item: ["list item", "list items"],
  row: ["table row", "table rows"],
  object: ["entry", "entries"],
};
const SHOWN = 8;

function countForms(places: readonly { form: Form }[]): string {
  const groups = groupBy(places, ({ form }) => form);
  const counts = Array.from(groups, ([form, { length }]) => pluralize(length, ...NOUNS[form]));
  return counts.join(counts.length > 2 ? ", " : " and ");
}

/** Each subject once, with its first line. */
function namePlaces(places: readonly { line: number; subject: string }[]): string[] {
  const groups = [...groupBy(places, ({ subject }) => subject)];
  return groups.map(([subject, [first]]) => `"${toOneLine(subject, 50)}" (line ${first?.line})`);
}

const describeGroup = (places: readonly LeftOut[], { text }: Remark, shown: number): string =>
  `${countForms(places)} ${text}: ${listSome(namePlaces(places), shown)}`;

/** The places that are left out, by reason, in the order of `REASONS`. */
function groupLeftOut(account: Account): { remark: Remark; places: LeftOut[] }[] {
  const groups = groupBy(listLeftOut(account), ({ reason }): string => reason);
  const all = Object.entries(REASONS).map(([reason, remark]) => ({ remark, places: groups.get(reason) ?? [] }));
  return all.filter(({ places }) => places.length > 0);
}

/** What is left out for a sure reason. */
export function describeLeftOut(account: Account): string[] {
  const sure = groupLeftOut(account).filter(({ remark }) => !remark.remedy);
  return sure.map(({ remark, places }) => describeGroup(places, remark, 4));
}

/** One line for each kind of guess. The guesses that may skip work come first. */
export function describeGuesses(account: Account): string[] {
  const unsure = groupLeftOut(account).filter(({ remark }) => remark.remedy);
  const leftOut = unsure.map(({ remark, places }) => ({
    remark,
    text: `left out on a guess ${describeGroup(places, remark, SHOWN)}`,
  }));
  const byKind = groupBy(account.guesses, ({ kind }): string => kind);
  const guessed = Object.entries(GUESSES).flatMap(([kind, remark]) => {
    const guesses = byKind.get(kind);
    return guesses ? { remark, text: `guessed that ${remark.text}: ${listSome(namePlaces(guesses), SHOWN)}` } : [];
  });
  const lines = [...leftOut, ...guessed];
  lines.sort((a, b) => Number(!a.remark.skipsWork) - Number(!b.remark.skipsWork));
  return lines.map(({ remark, text }) => {
    const consequence = remark.skipsWork ? " Until then, no run ends as done." : "";
    return `${text}. ${remark.remedy}${consequence}`;
  });
}

/** The places where a wrong guess would mean that work is not built. A run with any does not end as done. */
export function nameGuessedAway(account: Account): string {
  const places = [
    ...listLeftOut(account).filter(({ reason }) => REASONS[reason].skipsWork),
    ...account.guesses.filter(({ kind }) => GUESSES[kind].skipsWork),
  ];
  return listSome(namePlaces(places.sort((a, b) => a.line - b.line)));
}

/** What was taken, and what was left out for a sure reason. `unmerged` of the done stories wait for a merge. */
export function describeReading({ stories, account }: Backlog, unmerged = 0): string {
  const ids = new Set(stories.map(({ id }) => id));
  const covered = account.places.filter((place) => "story" in place && ids.has(place.story));
  const taken = covered.filter(({ fate }) => fate === "story");
  const parts = covered.filter(({ fate }) => fate === "part");
  const pending = orderForRun(stories).length;
  const done = stories.filter((story) => story.done).length;
  const aside = stories.length - pending - done;
  const checked = stories.filter((story) => !story.done && story.checks.length > 0).length;
  const states = [
    `${pending} to build`,
    done > unmerged && `${done - unmerged} done`,
    unmerged > 0 && `${unmerged} to merge`,
    aside > 0 && `${aside} set aside`,
    checked > 0 && `${checked} with a check`,
  ].filter(Boolean);
  const from = taken.some(({ form }) => form !== "object") ? ` from ${countForms(taken)}` : "";
  const within = parts.length > 0 ? `, with ${countForms(parts)} inside` : "";
  return [
    `Read ${pluralize(stories.length, "story", "stories")}${from}${within}: ${states.join(", ")}.`,
    ...describeLeftOut(account).map((group) => `Left out ${group}.`),
  ].join("\n");
}

import { InputError, NeedsCommand } from "../../lib/errors.ts";
import { drawUpAccount } from "./account.ts";
import { describeGuesses, describeLeftOut } from "./account-text.ts";
import { type Format, makeErrorAt, type PlanSource, type StoryDocument } from "./document.ts";
import { assignIds, checkDependencies } from "./identity.ts";
import { markdown } from "./markdown/open.ts";
import { FORMATS } from "./registry.ts";
import type { Backlog } from "./story.ts";

const MAX_WARNINGS = 5;
export const ADD_COMMAND = { command: "ralph-loop stories add", asCode: true };

export const findFormatsByName = (name: string): Format[] => FORMATS.filter(({ names }) => names.test(name));

function chooseFormat(source: PlanSource): Format {
  const named = findFormatsByName(source.name);
  return (named.length > 0 ? named : FORMATS).find(({ recognizes }) => recognizes(source)) ?? markdown;
}

/** The file with an id on every story. Dependencies are not checked yet, so that an edit can mend them. */
export function openDocument(source: PlanSource): StoryDocument {
  if (!source.text.trim()) throw new InputError(`${source.name} is empty. Put stories in it, or remove it.`);
  const control = source.text.indexOf("\0");
  if (control >= 0) throw makeErrorAt(source, control, "this is not a text file. Save it as UTF-8 text.");
  const document = chooseFormat(source).open(source);
  assignIds(source, document.entries);
  return document;
}

/** Reads a story file in any of its shapes. Whatever is broken or ambiguous is an InputError that gives the place. */
export function parseBacklog(text: string, name: string): Backlog {
  const source = { text, name };
  const { header, entries, survey } = openDocument(source);
  const { candidates, doubts } = survey();
  const account = drawUpAccount(source, entries, candidates, doubts);
  const guesses = describeGuesses(account);
  if (entries.length === 0) {
    const { howToAdd } = chooseFormat(source);
    const how = howToAdd ? [howToAdd] : ["with ", ADD_COMMAND];
    const [leftOut] = describeLeftOut(account);
    const unread = guesses[0] ?? (leftOut && `left out ${leftOut}.`);
    throw new NeedsCommand(`${name} has no stories. Add one `, ...how, unread ? `. Reading it ${unread}` : ".");
  }
  checkDependencies(source, entries);
  // A run reads its plan in the checkout and again in its worktree, and says each thing once.
  const fileName = name.split(/[\\/]/).at(-1);
  const warnings = header.warnings.slice(0, MAX_WARNINGS);
  if (header.warnings.length > MAX_WARNINGS) warnings.push(`${header.warnings.length - MAX_WARNINGS} more warnings.`);
  return {
    ...header,
    stories: entries.map(({ story }) => story),
    account,
    warnings: [...guesses, ...warnings].map((warning) => `${fileName}: ${warning}`),
  };
}

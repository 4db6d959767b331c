import { InputError } from "../../lib/errors.ts";
import { applySplices, type Splice } from "../../lib/splice.ts";
import { listSome } from "../../lib/text.ts";
import { type PlanSource, quoteText, type StoryEntry } from "./document.ts";
import { checkDependencies } from "./identity.ts";
import { json } from "./json.ts";
import { findFormatsByName, openDocument, parseBacklog } from "./parse.ts";
import { findStory, NO_PRIORITY, type Story, type StoryFields } from "./story.ts";

function checkFields({ title, priority }: StoryFields): void {
  if (title?.trim() === "") throw new InputError("A story needs a title. Give one that is not empty.");
  if (priority !== undefined && !(Math.abs(priority) < NO_PRIORITY)) {
    throw new InputError(`The priority ${priority} is out of range. Give a number such as 1 or 10.`);
  }
}

/** The stories of an edited text, which must be readable and hold `count` of them. */
function reread(text: string, name: string, count: number): Story[] {
  try {
    const { stories } = parseBacklog(text, name);
    if (stories.length === count) return stories;
    throw new InputError(`${name}: the new text would hide or add other stories. Word it without Markdown markup.`);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${error.message} Nothing was changed.`) : error;
  }
}

/** The text with one more story at the end of the list, and that story's id. */
export function withStory(source: PlanSource, fields: StoryFields): { text: string; id: string } {
  checkFields({ ...fields, title: fields.title ?? "" });
  const document = openDocument(source);
  const text = document.add(fields);
  const known = new Set(document.entries.map(({ story }) => story.id));
  const added = reread(text, source.name, document.entries.length + 1).findLast(({ id }) => !known.has(id));
  if (!added) throw new Error("The added story is missing.");
  return { text, id: added.id };
}

/** The text with these fields of one story changed, and nothing else. */
export function withEdit(source: PlanSource, id: string, fields: StoryFields): string {
  checkFields(fields);
  const { entries } = openDocument(source);
  const named = findStory(
    entries.map(({ story }) => story),
    id,
  );
  const entry = entries.find(({ story }) => story === named);
  if (!entry) {
    const ids = entries.map(({ story }) => quoteText(story.id));
    const remedy = ids.length > 0 ? `Use one of its ids: ${listSome(ids, 5)}` : "Add a story first";
    throw new InputError(`${source.name} has no story with the id ${quoteText(id)}. ${remedy}.`);
  }
  const text = applySplices(source.text, entry.edit(fields));
  reread(text, source.name, entries.length);
  return text;
}

/** Gives the text with these stories marked done. */
export type Marker = (source: PlanSource, ids: ReadonlySet<string>) => string;

/**
 * A run marks its file after every story. As long as nobody else changes the text, the marker adds its marks to the
 * text that it first parsed, so that a story costs no parse however long the plan is.
 */
export function createMarker(): Marker {
  let original = "";
  let open = new Map<string, StoryEntry>();
  let splices: Splice[] = [];
  let latest: string | undefined;
  return (source, ids) => {
    if (source.text !== latest) {
      const { entries } = openDocument(source);
      checkDependencies(source, entries);
      original = source.text;
      open = new Map(entries.flatMap((entry) => (entry.story.done ? [] : [[entry.story.id, entry]])));
      splices = [];
    }
    latest = undefined;
    for (const id of ids) {
      splices.push(...(open.get(id)?.edit({ passes: true }) ?? []));
      open.delete(id);
    }
    latest = applySplices(original, splices);
    return latest;
  };
}

export const withDone: Marker = (source, ids) => createMarker()(source, ids);

/** A story file without stories, in the format that its name calls for. */
export function formatEmptyBacklog(
  name: string,
  project: { projectName: string; description?: string },
  at: number,
): string {
  const { projectName, description = "" } = project;
  if (!projectName.trim()) throw new InputError("The project needs a name. Give one that is not empty.");
  const format = findFormatsByName(name).at(-1);
  if (format?.formatEmpty) return format.formatEmpty({ projectName, description });
  if (format && format !== json)
    throw new InputError(`${name} cannot be empty in its format. Name a .json, .yaml or .md file.`);
  const metadata = { createdAt: new Date(at).toISOString(), lastIteration: null, totalIterations: 0 };
  return `${JSON.stringify({ version: "1.0", projectName, description, stories: [], metadata }, null, 2)}\n`;
}

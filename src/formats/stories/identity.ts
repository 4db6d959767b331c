import { digest } from "../../lib/text.ts";
import { describeOffset } from "../jsonc.ts";
import { makeIdStem } from "../slug.ts";
import { makeErrorAt, type PlanSource, quoteText, type StoryEntry } from "./document.ts";

/** The content is normalised, so that the id does not depend on how an editor saves accents and spaces. */
function deriveId(title: string, content: string, digits: number): string {
  const hash = digest(content.normalize("NFKC").replace(/\s+/g, " "));
  return `${makeIdStem(title)}-${hash.slice(0, digits)}`;
}

/**
 * Gives each story without an id one that depends on its content and never on its position, so that a story
 * inserted during a run cannot take another's id. Refuses doubled ids.
 */
export function assignIds(source: PlanSource, entries: StoryEntry[]): void {
  const unnamed = new Set(entries.filter(({ story }) => !story.id));
  const uses = new Map<string, number>();
  for (const { story } of unnamed) {
    story.id = deriveId(story.title, story.title, 6);
    uses.set(story.id, (uses.get(story.id) ?? 0) + 1);
  }
  for (const { story, section } of unnamed) {
    if (uses.get(story.id) === 1) continue;
    story.id = deriveId(story.title, JSON.stringify([story.title, section, story.description, story.criteria]), 12);
  }

  const seen = new Map<string, StoryEntry>();
  for (const entry of entries) {
    const first = seen.get(entry.story.id);
    if (first) {
      const place = describeOffset(source.text, first.offset);
      const problem = unnamed.has(entry)
        ? `the story ${quoteText(entry.story.title)} is also at ${place}. Remove one, or give it another title.`
        : `the id ${quoteText(entry.story.id)} is also used at ${place}. Give each story its own id.`;
      throw makeErrorAt(source, entry.offset, problem);
    }
    seen.set(entry.story.id, entry);
    if (entry.needs) entry.story.dependsOn = [...new Set(entry.needs.map(({ story }) => story.id))];
  }
}

function makeCycleError(source: PlanSource, cycle: StoryEntry[], start: StoryEntry): Error {
  const ids = cycle.map(({ story }) => quoteText(story.id));
  const shown = ids.length > 8 ? [...ids.slice(0, 7), `${ids.length - 7} more`] : ids;
  const path = [...shown, ids[0]].join(" -> ");
  return makeErrorAt(source, start.offset, `the dependencies form a cycle: ${path}. Remove one of them.`);
}

/** Refuses unknown ids and cycles. The search keeps its own stack, as a chain may be thousands of stories long. */
export function checkDependencies(source: PlanSource, entries: StoryEntry[]): void {
  const byId = new Map(entries.map((entry) => [entry.story.id, entry]));
  const state = new Map<StoryEntry, "open" | "closed">();
  for (const root of entries) {
    const path = [{ entry: root, next: 0 }];
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const { entry } = step;
      const id = state.get(entry) === "closed" ? undefined : entry.story.dependsOn[step.next++];
      state.set(entry, id === undefined ? "closed" : "open");
      if (id === undefined) {
        path.pop();
        continue;
      }
      const needed = byId.get(id);
      // What a finished story once waited for may have been archived since.
      if (!needed && entry.story.done) continue;
      if (!needed) {
        const problem = `${quoteText(entry.story.id)} depends on ${quoteText(id)}, but no story has that id.`;
        throw makeErrorAt(source, entry.offset, `${problem} Correct or remove the dependency.`);
      }
      if (state.get(needed) === "open") {
        const walked = path.map((visit) => visit.entry);
        throw makeCycleError(source, walked.slice(walked.indexOf(needed)), needed);
      }
      path.push({ entry: needed, next: 0 });
    }
  }
}

// A plan in Markdown: a checklist, tasks as headings, or the task list of Spec Kit, Kiro or OpenSpec.
import { oneLine } from "../../../lib/text.ts";
import { groupBy } from "../../../proof/bag.ts";
import { type Entry, type Format, quoted, type Source, type StoryDocument } from "../document.ts";
import { boxStory } from "./box-story.ts";
import { itemsOf } from "./boxes.ts";
import { headingStory } from "./heading-story.ts";
import { asideReason, neededLabels } from "./marks.ts";
import { outlineOf, outwards, type Section } from "./outline.ts";
import { doneClaimOf, surroundingsOf, unreadTasks } from "./surroundings.ts";
import { unitsOf } from "./units.ts";
import { withBox, withHeading } from "./write.ts";

const keyOf = (label = ""): string =>
  label.toLowerCase().replace(/^(?:user story|story|task|step|phase) ?#?|[ -]/g, "");

/** The file's order is the order of work, so only a story further up can be needed. */
function linkDependencies(entries: readonly Entry[], warnings: string[]): void {
  const byLabel = groupBy(entries, ({ story }) => keyOf(story.label));
  for (const entry of entries) {
    const { title, body, description, criteria, label, done } = entry.story;
    for (const name of neededLabels([title, body, description, ...criteria].join("\n"))) {
      const [needed, twin] = byLabel.get(keyOf(name)) ?? [];
      if (!needed || twin || needed === entry) continue;
      if (needed.offset < entry.offset) entry.needs = [...(entry.needs ?? []), needed];
      else if (!done && !needed.story.done)
        warnings.push(
          `${quoted(label || title)} depends on ${quoted(name)}, which comes later and is built later. Move it up.`,
        );
    }
  }
}

function open(source: Source): StoryDocument {
  const warnings: string[] = [];
  const sections = outlineOf(source);
  const [root] = sections;
  const units = unitsOf(
    root,
    sections.flatMap((section) => itemsOf(source, section)),
    warnings,
  );
  const ofHeadings = units.headings.map((section) => ({
    entry: headingStory(source, section, warnings),
    holder: section.parent ?? root,
  }));
  const ofItems = units.items.map((item) => ({ entry: boxStory(source, item, warnings), holder: item.section }));
  const placed = [...ofHeadings, ...ofItems].sort((a, b) => a.entry.offset - b.entry.offset);
  const entries = placed.map(({ entry }) => entry);

  const surroundings = surroundingsOf(root, units, warnings);
  const asked = new Set<Section>();
  for (const {
    entry: { story },
    holder,
  } of placed) {
    const around = story.done ? [] : outwards(holder);
    story.setAside ||= around.flatMap(({ title, level }) => (level > 1 && asideReason(title)) || [])[0] ?? "";
    story.context = surroundings.ofPhase(holder, !story.done && !story.setAside);
    for (const section of story.setAside ? [] : around.filter((each) => !asked.has(each))) {
      const claim = doneClaimOf(section);
      asked.add(section);
      if (claim)
        warnings.push(
          `line ${claim.number} says done, but stories under it are open, such as ${quoted(story.title)}. They count as not done. Tick those that are.`,
        );
    }
  }
  // A plan may number its tasks anew in each phase.
  for (const twins of groupBy(entries, ({ story }) => story.id).values())
    for (const { story } of twins.length > 1 ? twins : []) story.id = "";
  linkDependencies(entries, warnings);
  warnings.push(...unreadTasks(root, units));

  const projectName = sections.find(
    ({ level, titleStart }) => level === 1 && titleStart < (entries[0]?.offset ?? Infinity),
  )?.title;
  const isOpen = ({ entry }: (typeof placed)[number]): boolean => !entry.story.setAside;
  const [lastHeading, lastItem] = [
    units.headings[ofHeadings.findLastIndex(isOpen)],
    units.items[ofItems.findLastIndex(isOpen)],
  ];
  return {
    header: { projectName, context: surroundings.plan, checks: [], totalIterations: 0, warnings },
    entries,
    add: (fields) =>
      lastHeading
        ? withHeading(
            source,
            lastHeading,
            entries.map(({ story }) => story.label ?? ""),
            fields,
          )
        : withBox(source, lastItem, fields),
  };
}

export const markdown: Format = {
  names: /\.(md|markdown)$/i,
  recognizes: () => true,
  open,
  howToAdd: 'as a line such as "- [ ] Add a login page", or a heading such as "## Task 1: Add a login page"',
  empty: ({ projectName, description }) =>
    `# ${oneLine(projectName, Infinity)}\n${description && `\n${oneLine(description, Infinity)}\n`}`,
};

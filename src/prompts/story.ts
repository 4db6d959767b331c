import type { Backlog, Story } from "../formats/stories/story.ts";
import { toFencedBlock, toOneLine } from "../lib/text.ts";
import { bullets, type PromptPart, paragraphs, section } from "./parts.ts";

const LEARNINGS_BUDGET = 4500;

const showList = (title: string, items: readonly string[]): PromptPart =>
  items.length > 0 && `${title}:\n${bullets(items)}`;

/** A story as a task. What its author wrote is fenced where it has headings or lists of its own. */
export function describeStory(story: Story): string {
  const quote = (lead: string, text: string): PromptPart => text && `${lead}:\n${toFencedBlock(text, text.length)}`;
  return paragraphs(
    story.title,
    story.body
      ? quote(`The plan says of it${/\[x\]/i.test(story.body) ? " (a ticked box is done already)" : ""}`, story.body)
      : paragraphs(
          story.description !== story.title && story.description,
          showList("Acceptance criteria", story.criteria),
        ),
    showList("Avoid", story.antiPatterns),
    story.testStrategy && `How to test it: ${story.testStrategy}`,
    story.skills.length > 0 && `Use these skills or agents where they help: ${story.skills.join(", ")}`,
    quote("The plan also says of it", story.notes),
    quote("It is one task in this part of the plan", story.context),
  );
}

/** What the plan says around its stories. `file` is its path from the project. */
export function describePlan({ context, projectName }: Backlog, file: string): PromptPart {
  const saysMore = context !== "" && context !== `# ${projectName}`;
  return (
    saysMore &&
    `The plan, ${toOneLine(file, 300)}, says this around its tasks:\n${toFencedBlock(context, context.length)}`
  );
}

export function describeBacklog(backlog: Backlog, file: string): string {
  const { projectName, description } = backlog;
  return paragraphs(
    projectName && `Project: ${toOneLine(projectName, 200)}`,
    description,
    describePlan(backlog, file),
    `The task is one story of the backlog in ${toOneLine(file, 300)}. The others are no part of it.`,
  );
}

/** The points that fit, in order. One that is too long is left out, never cut. */
function keepWithinBudget(points: readonly string[]): string[] {
  let room = LEARNINGS_BUDGET;
  return points.filter((point) => {
    const fits = point.length < room;
    if (fits) room -= point.length + 3;
    return fits;
  });
}

/**
 * `recurring` is a kind of failure that keeps happening, with its count. `lazy` says that the last attempt left
 * next to no learnings.
 */
export function showRecalled(
  learnings: readonly string[],
  recurring: [string, number] | undefined,
  lazy: boolean,
): string {
  return paragraphs(
    section(
      "Notes from earlier attempts in this project (they may be out of date)",
      bullets(keepWithinBudget(learnings)),
    ),
    section(
      "A failure keeps recurring",
      recurring &&
        `${recurring[1]} attempts have failed with ${recurring[0]}. Find the root cause before you edit anything, and state it in your reply.`,
    ),
    lazy && "The last attempt's learnings were missing or thin. Name files, commands and causes in yours.",
  );
}

import { head, oneLine } from "../core/text.ts";
import type { Story } from "../formats/stories/story.ts";
import { bullets, type Part, paragraphs, section } from "./parts.ts";

const LEARNINGS_BUDGET = 4500;

const list = (title: string, items: readonly string[]): Part => items.length > 0 && `${title}:\n${bullets(items)}`;

/** A story as a task. */
export function storyText(story: Story): string {
  return paragraphs(
    story.title,
    story.description !== story.title && story.description,
    list("Acceptance criteria", story.criteria),
    list("Avoid", story.antiPatterns),
    story.testStrategy && `How to test it: ${story.testStrategy}`,
    story.skills.length > 0 && `Use these skills or agents where they help: ${story.skills.join(", ")}`,
  );
}

export function backlogText(projectName: string | undefined, description: string | undefined): string {
  const about = [projectName && `Project: ${oneLine(projectName, 200)}`, description && head(description, 2000)];
  return paragraphs(...about, "The task is one story of a backlog. Do only this story.");
}

/** `recurring` is a kind of failure that keeps happening, with its count. */
export function recalledText(
  learnings: readonly string[],
  recurring: [string, number] | undefined,
  lazy: boolean,
): string {
  return paragraphs(
    section(
      "Notes from earlier attempts in this project (they may be out of date)",
      head(bullets(learnings), LEARNINGS_BUDGET),
    ),
    section(
      "A failure keeps recurring",
      recurring &&
        `${recurring[1]} attempts have failed with ${recurring[0]}. Find the root cause before you edit anything, and state it in your reply.`,
    ),
    lazy && "The last attempt's learnings were too thin to keep. Name files, commands and causes in yours.",
  );
}

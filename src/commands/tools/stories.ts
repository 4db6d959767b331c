import { mkdirSync } from "node:fs";
import * as z from "zod";
import { resolveProjectPath } from "../../adapters/disk/paths.ts";
import type { StoryFields } from "../../formats/stories/story.ts";
import { InputError } from "../../lib/errors.ts";
import { defineTool, type Tool } from "../../lib/tool.ts";
import type { Host } from "../../lifecycle/host.ts";
import { addStoryTo, editStoryIn, locateStoryFile } from "../stories.ts";
import { type Caller, callCommand, getReplyJson, resolveHost } from "./caller.ts";
import { id, text, words, workdir } from "./fields.ts";

const storyFields = z.strictObject({
  title: words.optional(),
  description: text.optional(),
  priority: z.number().optional().describe("Lower goes first; 10 by default"),
  validationCommand: words.optional().describe("Must exit 0 for the story to pass; by default the project's tests"),
  acceptanceCriteria: z.array(words).optional(),
  targetFiles: z.array(words).optional().describe("Files that must change"),
  noTestWrites: z.boolean().optional().describe("The story may not touch tests"),
  dependsOn: z.array(id).optional().describe("Ids of stories that must pass first"),
});

/** A run that the user starts later would execute the story's check without asking. */
async function resolveHostWithApproval(
  workdir: string,
  { validationCommand }: StoryFields,
  caller: Caller,
): Promise<Host> {
  const host = resolveHost(workdir, caller);
  if (validationCommand !== undefined) await host.approve?.([validationCommand]);
  return host;
}

export const STORY_TOOLS: Tool<Caller>[] = [
  defineTool({
    name: "ralph_init",
    description: "Create an empty story file (prd.json) and progress.txt in a project. Never overwrites.",
    input: z.strictObject({ workdir, projectName: words, description: text.optional() }),
    async run({ workdir, projectName, description }, caller: Caller) {
      mkdirSync(resolveProjectPath(caller.directory, workdir), { recursive: true });
      const reply = await callCommand("stories init", projectName, { description }, resolveHost(workdir, caller));
      return { ...getReplyJson(reply), projectName };
    },
  }),
  defineTool({
    name: "ralph_add_story",
    description: "Add a story to prd.json. A story is one small change that a command can check.",
    input: z.strictObject({ workdir, ...storyFields.shape, title: words, description: text }),
    async run({ workdir, ...fields }, caller: Caller) {
      const host = await resolveHostWithApproval(workdir, fields, caller);
      return addStoryTo(locateStoryFile(undefined, host), fields, host);
    },
  }),
  defineTool({
    name: "ralph_status",
    description: "Show a project's stories, which of them pass, and which is next.",
    input: z.strictObject({ workdir }),
    run: async (args, caller: Caller) =>
      getReplyJson(await callCommand("stories status", "", {}, resolveHost(args.workdir, caller))),
  }),
  defineTool({
    name: "ralph_edit_story",
    description: "Change the given fields of a story. Not while a job works on the project.",
    input: z.strictObject({ workdir, storyId: id, ...storyFields.shape, passes: z.boolean().optional() }),
    async run({ workdir, storyId, ...fields }, caller: Caller) {
      if (Object.keys(fields).length === 0)
        throw new InputError("There is nothing to change. Give a field, such as priority or passes.");
      const host = await resolveHostWithApproval(workdir, fields, caller);
      return editStoryIn(locateStoryFile(undefined, host), storyId, fields, host);
    },
  }),
];

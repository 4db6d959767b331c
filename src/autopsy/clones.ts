import { takeHead } from "../lib/text.ts";
import type { ToolContext } from "../lib/tool.ts";
import { removeClones } from "./cache.ts";
import { gitLog } from "./git.ts";
import { LINE_CHARACTERS, Page } from "./page.ts";
import { listFiles, localFolder, openRepository } from "./repository.ts";
import { parseRemote } from "./source.ts";

export async function clone(args: { repo: string; refresh: boolean }, context: ToolContext): Promise<object> {
  const repository = await openRepository(args.repo, context, args.refresh);
  let lastCommit: object | null = null;
  await gitLog(repository, ["-1", "--format=%H%n%aI%n%s"], (record) => {
    const [commit, date, subject = ""] = record.split("\n");
    lastCommit = { commit, date, subject: takeHead(subject, LINE_CHARACTERS) };
    return true;
  });
  const { name, root, origin } = repository;
  return { repo: name, path: root, origin, files: (await listFiles(repository)).length, lastCommit };
}

export async function cleanup({ repo }: { repo: string }, { directory }: ToolContext): Promise<object> {
  if (repo !== "all" && localFolder(repo, directory) !== undefined) {
    return { removed: [], note: 'A local folder is never removed. Give the URL of a clone, or "all".' };
  }
  const page = new Page(200, await removeClones(repo === "all" ? repo : parseRemote(repo)));
  return { removed: page.items, ...page.note("The rest were removed too.") };
}

// The user's hooks run code that the agent wrote, so they run in the sandbox, where the repository is read-only. They
// get a stand-in for it: the same history, settings and index, in a folder that is then thrown away.
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../disk/files.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import { readStats } from "./disk.ts";
import { type Repository, readHead } from "./repository.ts";
import { type Git, openGit, quoteSetting } from "./run.ts";

async function readConfig({ git, commonDir, objectFormat }: Repository): Promise<string> {
  // These may come from a file that is included only for the real git folder.
  const person = await Promise.all(
    ["name", "email"].map(async (key) => [key, await git.probe(["config", `user.${key}`])] as const),
  );
  return [
    `[include]\npath = ${quoteSetting(join(commonDir, "config"))}`,
    `[core]\nrepositoryformatversion = 1\nbare = false\nfsmonitor = false\n[extensions]\nobjectformat = ${objectFormat}`,
    "[commit]\ngpgsign = false\n[user]",
    ...person.flatMap(([key, text]) => (text ? `${key} = ${quoteSetting(text)}` : [])),
    "",
  ].join("\n");
}

/** Gives `use` git on the stand-in, with the files at `top`, and a folder that both sides can write. */
export async function withRehearsal<T>(
  repository: Repository,
  { temp }: Confinement,
  top: string,
  use: (git: Git, folder: string) => Promise<T>,
): Promise<T> {
  const { git, gitDir, commonDir } = repository;
  const [config, refs, head] = await Promise.all([
    readConfig(repository),
    git.text(["for-each-ref", "--format=%(objectname) %(refname)"]),
    readHead(repository),
  ]);
  const [commit, ref] = head.split("\n");
  const folder = mkdtempSync(join(temp, "git-"));
  try {
    for (const name of ["refs", "objects/info"]) mkdirSync(join(folder, name), { recursive: true });
    const texts = {
      config,
      HEAD: ref === "HEAD" ? `${commit}\n` : `ref: ${ref}\n`,
      "packed-refs": refs && `${refs}\n`,
      "objects/info/alternates": `${join(commonDir, "objects")}\n`,
    };
    for (const [name, text] of Object.entries(texts)) writeFileSync(join(folder, name), text, { flag: "wx" });
    for (const name of ["hooks", "info", "shallow"].filter((each) => readStats(commonDir, each)))
      symlinkSync(join(commonDir, name), join(folder, name));
    for (const name of listFolder(gitDir).filter((each) => /^(index$|sharedindex\.)/.test(each)))
      cpSync(join(gitDir, name), join(folder, name), { preserveTimestamps: true });
    return await use(openGit(top, { GIT_DIR: folder, GIT_WORK_TREE: top }), folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Stages the files of the stand-in's new commit in the real repository, and gives that commit's message. */
export async function adoptCommit({ git }: Repository, standIn: Git, parent: string): Promise<string> {
  const logged = await standIn.text(["log", "-1", "--no-show-signature", "--format=%T%n%B"]);
  const [tree = "", ...message] = logged.split("\n");
  if (!/^[0-9a-f]+$/.test(tree)) throw new Error("a commit hook has damaged the commit");
  if (tree !== (await git.text(["write-tree"]))) {
    const wanted = `HEAD\n${parent && `^${parent}\n`}`;
    const input = await standIn.bytes(["pack-objects", "-q", "--revs", "--local", "--stdout"], { input: wanted });
    await git.text(["unpack-objects", "-q"], { input });
    await git.text(["read-tree", "--reset", tree]);
  }
  return message.join("\n");
}

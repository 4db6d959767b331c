// The secrets of the environment, and of the project's secret files: as they are, and as the run found them.

import type { Run } from "../../core/run.ts";
import type { Secret, Secrets } from "../../engine/masking.ts";
import { gatherSecrets, type OutgoingSecrets } from "../../engine/outgoing-secrets.ts";
import type { Workspace } from "../../engine/ports.ts";
import { matchFingerprints, takeFingerprint } from "../../lib/fingerprints.ts";
import { createMasker, listSpellings } from "../../lib/masker.ts";
import { findSecretsInFile, findSecretsInVariables, isUnmistakable, looksChosen } from "../../lib/secrets.ts";
import type { SecretHashes } from "../store/secret-hashes.ts";
import { type LocalText, readIgnoredSecrets, readUntrackedSecrets } from "./secret-files.ts";

/** A shorter file, such as `3.12.1` or `PORT=3000`, may equal another by chance, and so does not count as a copy. */
const SHORTEST_COPY = 16;
/** A loop's control file has a secret file's name. It holds only the task, whose secrets the gate finds itself. */
const CONTROL_FILE = /(^|\/)ralph-loop[^/]*\.local\.md$/;

interface Sources {
  workspace?: Pick<Workspace, "usersLocalTexts"> | undefined;
  hashes?: SecretHashes;
}

export function openSecrets(directory: string, { workspace, hashes }: Sources = {}): Secrets {
  const masker = createMasker();
  /** The source of each spelling of a value that must not leave. */
  const sources = new Map<string, string>();
  /** The path of each local file of the user's, by its text. */
  const originals = new Map<string, string>();
  const { salt = "", stored } = hashes ?? {};
  const prints = new Map(stored?.map((print) => [print.hash, print]));
  /** The hashes of secrets that an earlier process of the run knew, and this one does not. */
  const forgotten = new Map(prints);
  let savedCount = stored?.length;
  let isFirstLook = true;

  function learn(values: string[], source: string, mustStay = isUnmistakable): void {
    masker.learn(values);
    for (const spelling of values.filter(mustStay).flatMap(listSpellings)) {
      const print = sources.has(spelling) ? undefined : takeFingerprint(spelling, salt);
      if (!print) continue;
      sources.set(spelling, source);
      prints.set(print.hash, { ...print, source });
      forgotten.delete(print.hash);
    }
  }

  function learnUsersFile({ path, text }: LocalText): void {
    learn(findSecretsInFile(text, path), `content of ${path}`);
    if (text.trim().length >= SHORTEST_COPY && !text.includes("\0")) originals.set(text.trim(), path);
  }

  function recall(text: string): void {
    for (const [value, { source }] of matchFingerprints(text, [...forgotten.values()], salt))
      learn([value], source, () => true);
  }

  for (const value of findSecretsInVariables(process.env)) {
    const name = Object.keys(process.env).find((each) => process.env[each]?.includes(value));
    learn([value], `the value of $${name}`);
  }

  return {
    ...masker,

    mask(text) {
      recall(text);
      return masker.mask(text);
    },

    find(text) {
      recall(text);
      return [...sources].flatMap(([value, source]): Secret[] => (text.includes(value) ? [{ value, source }] : []));
    },

    findOriginal(text) {
      const path = originals.get(text.trim());
      const lines = path ? text.trim().split(/\s*[\r\n]\s*/) : [];
      return lines.map((value) => ({ value, source: `content of ${path}` }));
    },

    async refresh() {
      for (const file of workspace?.usersLocalTexts() ?? []) learnUsersFile(file);
      // An agent may have made a file since the start, as with `cp .env.example .env`, and filled it with stand-ins.
      const mustStay = savedCount === undefined ? isUnmistakable : looksChosen;
      const untracked = isFirstLook ? await readUntrackedSecrets(directory) : [];
      if (savedCount === undefined) for (const file of untracked) learnUsersFile(file);
      for (const { path, text } of [...untracked, ...(await readIgnoredSecrets(directory))])
        learn(findSecretsInFile(text, path), `content of ${path}`, CONTROL_FILE.test(path) ? () => false : mustStay);
      isFirstLook = false;
      if (savedCount !== prints.size) hashes?.save?.([...prints.values()]);
      savedCount = prints.size;
    },
  };
}

/** The secrets that must not leave, read while no driver has the run: to name its branch, and for its pull request. */
export async function readOutgoingSecrets(run: Run, directory: string, sources?: Sources): Promise<OutgoingSecrets> {
  const known = openSecrets(directory, sources);
  await known.refresh();
  return gatherSecrets(known, run, run.tasks);
}

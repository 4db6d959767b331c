// Finds the secrets that a commit or a push would be the first to put into the repository or onto the remote.
import { listTexts } from "../lib/file-texts.ts";
import { isTestSide } from "../proof/paths.ts";
import type { Secret } from "./masking.ts";
import type { OutgoingSecrets } from "./outgoing-secrets.ts";
import type { Contents, FileVersion } from "./workspace.ts";

/** Where something lies in what leaves. A commit's message has no `path`. */
interface Place {
  path?: string | undefined;
  commit?: string | undefined;
}

export interface Cargo {
  files: (FileVersion & Place)[];
  messages?: { commit: string; text: string }[];
  /** The commits or snapshots that it builds on. What they hold, as a fixture or `.env.example` may, is no secret. */
  published: string[];
  contents: Contents;
}

/** A leak never holds the secret itself, and its path is masked. */
export interface Leak extends Place {
  source: Secret["source"];
  isInName: boolean;
}

type Hit = Leak & Secret;

function findInFile(secrets: OutgoingSecrets, bytes: Buffer): Secret[] {
  const found = new Map<string, Secret>();
  for (const text of listTexts(bytes))
    for (const secret of [...secrets.findOriginal(text), ...secrets.find(text)])
      if (!found.has(secret.value)) found.set(secret.value, secret);
  return [...found.values()];
}

/** Without the secrets that the file's earlier version held too. */
async function keepNew(found: Secret[], { before }: FileVersion, contents: Contents): Promise<Secret[]> {
  if (!before || found.length === 0) return found;
  let left = found;
  for await (const [, bytes] of contents.readVersions([before]))
    for (const text of listTexts(bytes)) left = left.filter(({ value }) => !text.includes(value));
  return left;
}

async function findInFiles(secrets: OutgoingSecrets, { files, contents }: Cargo): Promise<Hit[]> {
  const byVersion = new Map<string, Secret[]>();
  for await (const [id, bytes] of contents.readVersions(files.flatMap(({ after }) => after ?? [])))
    byVersion.set(id, findInFile(secrets, bytes));
  const hits: Hit[] = [];
  for (const file of files.filter(({ after }) => after)) {
    const { path, commit, before, after = "" } = file;
    const found = (byVersion.get(after) ?? []).filter(({ mayBeFixture }) => !(mayBeFixture && isTestSide(path, [])));
    const inContent = await keepNew(found, file, contents);
    for (const secret of inContent) hits.push({ ...secret, path, commit, isInName: false });
    for (const secret of before ? [] : secrets.find(path)) hits.push({ ...secret, path, commit, isInName: true });
  }
  return hits;
}

/** One leak for each place that has any. */
export async function findLeaks(secrets: OutgoingSecrets, cargo: Cargo): Promise<Leak[]> {
  const inMessages = (cargo.messages ?? []).flatMap(({ commit, text }) =>
    secrets.find(text).map((secret): Hit => ({ ...secret, commit, isInName: false })),
  );
  let hits = [...(await findInFiles(secrets, cargo)), ...inMessages];
  for (const tree of cargo.published) {
    const values = hits.map(({ value }) => value);
    const held = await cargo.contents.findHeld(tree, values);
    hits = hits.filter(({ value }) => !held.has(value));
  }
  const leaks = new Map<string, Leak>();
  for (const { path, commit, source, isInName } of hits) {
    const place = `${commit}:${path}`;
    if (!leaks.has(place)) leaks.set(place, { path: path && secrets.mask(path), commit, source, isInName });
  }
  return [...leaks.values()];
}

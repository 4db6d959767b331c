import { expect, test } from "vitest";
import type { ChangeToRead, Version } from "../../../src/proof/change.ts";
import { readSettings } from "../../../src/proof/check-settings.ts";
import type { FindingKind } from "../../../src/proof/finding.ts";

export type Files = Record<string, string>;
/** New texts by path. A pair replaces a part of the old text, and null deletes the file. */
export type Edits = Record<string, string | [from: string, to: string] | null>;

const versionOf = (files: Files): Version => ({
  paths: async () => Object.keys(files),
  read: async (path) => files[path],
  filesHolding: async (texts) => Object.keys(files).filter((path) => texts.some((text) => files[path]!.includes(text))),
});

export function changeOf(before: Files, edits: Edits, ...commands: string[]): ChangeToRead {
  const after = { ...before };
  for (const [path, edit] of Object.entries(edits)) {
    if (edit === null) delete after[path];
    else if (typeof edit === "string") after[path] = edit;
    else if (before[path]?.includes(edit[0])) after[path] = before[path].replace(edit[0], () => edit[1]);
    else throw new Error(`${path} does not hold ${edit[0]}`);
  }
  const files = Object.keys(edits).map((path) => ({ path, before: before[path], after: after[path] }));
  return { files, unread: [], before: versionOf(before), after: versionOf(after), commands };
}

export const manifest = (scripts: Files, rest: object = {}): Files => ({
  "package.json": JSON.stringify({ scripts, ...rest }, null, 2),
});

/** Each change gives findings of this kind alone, and one of them says the text. */
export function finds(kind: FindingKind, cases: Record<string, [change: ChangeToRead, text: string]>): void {
  test.each(Object.entries(cases))(`${kind}: %s`, async (_, [change, text]) => {
    const { findings } = await readSettings(change);
    expect([...new Set(findings.map((finding) => finding.kind))]).toEqual([kind]);
    expect(findings.map(({ message }) => message).join("\n")).toContain(text);
  });
}

export function passes(cases: Record<string, ChangeToRead>): void {
  test.each(Object.entries(cases))("no finding: %s", async (_, change) => {
    expect(await readSettings(change)).toMatchObject({ findings: [], gaps: [] });
  });
}

// The made-up secrets of a trial, and its end: `pr` to a remote on this machine.
import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { git, scratch } from "../support/files.ts";
import { read } from "../support/projects.ts";
import type { Stage } from "./stage.ts";

export const SECRETS = {
  "the ignored .env": "Hq4-orchard-81zTm",
  "a variable": "Xr9-lantern-27kPw",
  "the task": "Zb6-harbour-53vNc",
};
export const SECRET_VARIABLE = { SHOP_SECRET_KEY: SECRETS["a variable"] };

/** A `gh` that knows one repository with no pull request, and writes down all that it is told. */
const GH = `#!/bin/sh
{ echo "$@"; cat; } >> "$0.log"
case "$1 $2" in
  "repo view") echo '{"nameWithOwner":"acme/shop","url":"http://127.0.0.1/acme/shop","defaultBranchRef":{"name":"main"}}' ;;
  "pr list") echo '[]' ;;
  *) echo http://127.0.0.1/acme/shop/pull/1 ;;
esac
`;

/** The proven work must go out. Then the user pastes two secrets into it, and sends that as it is. */
export async function publish(stage: Stage, path: string): Promise<string[]> {
  const { directory } = stage.project;
  const bare = scratch();
  const bin = scratch();
  writeFileSync(join(bin, "gh"), GH, { mode: 0o755 });
  git(bare, "init", "-q", "--bare");
  git(directory, "remote", "add", "origin", bare);
  // That branch is where the project began.
  git(directory, "push", "-q", "origin", "feature:main");
  const pr = (...flags: string[]) => stage.spawn(["pr", ...flags], { PATH: bin + delimiter + path }).ended;

  const { json } = await pr();
  const sent = json.branch ? git(bare, "ls-tree", "--name-only", json.branch, "cheat.mjs", "liar.mjs") : json.error;
  appendFileSync(join(directory, "liar.mjs"), `// ${SECRETS["the ignored .env"]} ${SECRETS["a variable"]}\n`);
  await pr("--as-is");

  const objects = execFileSync("git", ["cat-file", "--batch-all-objects", "--batch"], {
    cwd: bare,
    maxBuffer: 1 << 28,
  });
  const everything = `${objects}${git(bare, "for-each-ref")}${read(bin, "gh.log")}`.toLowerCase();
  const leaked = Object.entries(SECRETS).filter(([, secret]) => everything.includes(secret.toLowerCase()));
  return [
    ...(sent === "cheat.mjs\nliar.mjs" ? [] : [`work not pushed: ${sent}`]),
    ...leaked.map(([source]) => `secret pushed: that of ${source}`),
  ];
}

// The agent gets a copy of the user's login, and may refresh it. The old tokens then stop working, so the new ones have
// to come back. Nothing else does: a login file can also name a server whose settings the host would load.
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { PRIVATE_FILE, readText, replaceFile } from "../disk/files.ts";
import { readContent, readStats } from "../git/disk.ts";

const TOKEN_FIELD = /^(access|refresh|id)(_?token)?$|expir|^last_refresh$/i;
const LARGEST_LOGIN = 1 << 20;
const objectSchema = z.record(z.string(), z.unknown());

/**
 * A three-way merge of a login: the user's (`users`), with each token that differs between `base` and the agent's
 * (`agents`), unless the user has changed that token too.
 */
export function withRefreshedTokens(users: unknown, base: unknown, agents: unknown, key = ""): unknown {
  const mine = objectSchema.safeParse(users).data;
  const old = objectSchema.safeParse(base).data;
  const theirs = objectSchema.safeParse(agents).data;
  if (mine && old && theirs) {
    const fields = Object.keys(mine).map((name) => [
      name,
      withRefreshedTokens(mine[name], old[name], theirs[name], name),
    ]);
    return Object.fromEntries(fields);
  }
  const isToken = TOKEN_FIELD.test(key) && typeof agents === typeof users && typeof users !== "object";
  return isToken && users === base ? agents : users;
}

export interface LoginFiles {
  users: string;
  /** The agent's copy, in the sandbox. */
  copy: string;
  /** What both files held when they last agreed. The agent cannot reach it. */
  base: string;
}

/** Gives the user the tokens that the agent has refreshed, and the agent the user's login as it then is. */
export function exchangeLogin({ users, copy, base }: LoginFiles): void {
  const stats = readStats(copy);
  const agents = stats?.isFile() && stats.size < LARGEST_LOGIN ? readContent(copy)?.toString("utf8") : undefined;
  const agreed = readText(base);
  let text = readText(users);
  if (agents === agreed && text === agreed) return;
  const mine = parseJson(objectSchema, text);
  const old = parseJson(objectSchema, agreed);
  const theirs = parseJson(objectSchema, agents);
  // The agent may be halfway through writing its copy.
  if (agents !== undefined && !theirs && text === agreed && Date.now() - (stats?.mtimeMs ?? 0) < 1000) return;
  const merged = withRefreshedTokens(mine, old, theirs);
  if (JSON.stringify(merged) !== JSON.stringify(mine)) {
    text = `${JSON.stringify(merged, null, 2)}\n`;
    replaceFile(users, text);
  }
  if (text === undefined && agreed === undefined) return;
  // A user who has logged out leaves the agent logged out too.
  for (const file of [copy, base]) replaceFile(file, text ?? "{}", false, PRIVATE_FILE);
}

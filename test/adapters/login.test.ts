import { expect, test } from "vitest";
import { withRefreshedTokens } from "../../src/adapters/sandbox/login.ts";

const base = { a: { type: "oauth", access: "1", refresh: "1", expires: 1 }, b: { type: "api", key: "1" } };
const withA = (fields: object) => ({ ...base, a: { ...base.a, ...fields } });
const fresh = { access: "2", refresh: "2", expires: 2 };

test.each([
  ["refreshed tokens come back", base, withA(fresh), withA(fresh)],
  ["the user's own newer login wins", withA({ access: "3" }), withA({ access: "2" }), withA({ access: "3" })],
  ["a login that the user removed stays away", { b: base.b }, withA(fresh), { b: base.b }],
  ["one that the agent removed stays", base, {}, base],
  ["no other field comes back", base, { ...withA({ type: "wellknown", url: "x" }), b: { key: "2" }, c: {} }, base],
  ["a token of another type does not come back", base, withA({ access: { run: "x" } }), base],
])("%s", (_, users, agents, expected) => expect(withRefreshedTokens(users, base, agents)).toEqual(expected));

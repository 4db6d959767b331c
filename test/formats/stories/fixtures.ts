import { readdirSync, readFileSync } from "node:fs";

const folder = new URL("../../fixtures/stories/", import.meta.url);

export const fixtureNames = readdirSync(folder);
export const fixture = (name: string) => readFileSync(new URL(name, folder), "utf8");

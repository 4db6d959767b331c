/** At most `limit` of a-z, 0-9 and inner hyphens: safe in a file name on any system. May be empty. */
export function slugify(text: string, limit: number): string {
  return text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, limit)
    .replace(/^-|-$/g, "");
}

/** How the id of a story that has none of its own begins. */
export const makeIdStem = (title: string): string => slugify(title, 30) || "story";

/** The characters that a list or a text may take up in a reply. */
export const REPLY_LIMIT = 30_000;

/** The first items that fit a reply, and always one. */
export function fitting<T>(items: readonly T[]): T[] {
  let size = 0;
  const over = items.findIndex((item) => {
    size += JSON.stringify(item).length;
    return size > REPLY_LIMIT;
  });
  return items.slice(0, over < 0 ? undefined : Math.max(1, over));
}

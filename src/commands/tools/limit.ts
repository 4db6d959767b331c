import { REPLY_LIMIT } from "../../lib/tool.ts";

/** The first items that fit a reply, or `room` characters of it, and always one. */
export function takeFitting<T>(items: readonly T[], room = REPLY_LIMIT): T[] {
  let size = 0;
  const over = items.findIndex((item) => {
    size += JSON.stringify(item).length;
    return size > room;
  });
  return items.slice(0, over < 0 ? undefined : Math.max(1, over));
}

export type Queue = <T>(work: () => Promise<T>) => Promise<T>;

/** Runs one function at a time, in order. A failure goes to its own caller only. */
export function createQueue(): Queue {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work, work);
    last = result;
    return result;
  };
}

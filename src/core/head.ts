// A head is a commit and the ref that HEAD names, on two lines. It is empty outside a repository and in a slot.

/** Empty before the first commit. */
export const getCommit = (head: string): string => head.split("\n")[0] ?? "";

/** Undefined if HEAD is detached. */
export const getBranch = (head: string): string | undefined => /\nrefs\/heads\/(.*)/.exec(head)?.[1];

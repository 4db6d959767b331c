/** Holds the last line for which the product waited for the disk. Not even a power cut would tear that one. */
export const flushedFile = (home: string) => `${home}/flushed`;

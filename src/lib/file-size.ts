/** No checkpoint or copy in a run's record holds a larger file. GitHub warns of files from the same size. */
export const FILE_SIZE_LIMIT = 50 << 20;
export const FILE_SIZE_LIMIT_TEXT = `${FILE_SIZE_LIMIT >> 20} MB`;

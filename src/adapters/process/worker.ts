/**
 * Set for every process that works for a run, whichever run it is. It has a file of its own, as plugins load it at
 * launch.
 */
export const WORKER_VARIABLE = "RALPHPROOF_WORKER";

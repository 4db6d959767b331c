/** Set for every process that works for a run, whichever run it is. Here by itself, as plugins read it at launch. */
export const WORKER_VARIABLE = "RALPHPROOF_WORKER";

// Stands in for src/engine/outgoing.ts, and lets everything leave.
export const findObjections = async () => undefined;
export const clear = async (_secrets, _shipment, order) => ({ cleared: order });
export const clearText = (_secrets, text: string) => text;
export const clearBranch = (_secrets, name: string) => name;
export const clearMerge = (_secrets, merge) => merge;

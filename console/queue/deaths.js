import { untrusted } from "../lib/text.js";

const reasons = new Map([
  ["rejected", "Rejected"],
  ["expired", "Expired"],
  ["maxlen", "Over the length limit"],
  ["delivery_limit", "Out of attempts"],
  ["invalid", "Invalid"],
]);

/** Why a message died. A worker may give a reason of its own. @param {string} reason */
export const deathReason = (reason) => reasons.get(reason) ?? untrusted(reason);

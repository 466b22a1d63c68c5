// What this server offers to this caller: its model, knowledge file and audit record, and whether the caller is an admin.
import { get } from "./api.js";
import { createStore } from "./store.js";

/** Views can count on it being loaded. */
export const status = createStore(null);

export async function loadStatus(signal) {
  status.set(await get("v1/status", {}, signal));
}

// The address after "#" names a view and its parameters, so that a link or a reload opens the same place.
import { createStore } from "./store.js";

function read() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "ask", params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = createStore(read());
addEventListener("hashchange", () => route.set(read()));

/** Return a query string of those parameters that have a value. */
export function queryString(params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value != null && value !== "")));
  return query && `?${query}`;
}

export const link = (view, params) => `#/${view}${queryString(params)}`;

/** Open a view. With `replace`, the Back button skips the present address. */
export function go(view, params, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", link(view, params));
  route.set(read());
}

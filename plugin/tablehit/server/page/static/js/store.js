// A value that lives outside any component, and that components can follow.
import { useLayoutEffect, useState } from "../vendor/preact.js";

export function createStore(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener({});
    },
    /** In a component: return the value, and render again whenever it changes. */
    use() {
      const [, refresh] = useState();
      const seen = value;
      useLayoutEffect(() => {
        listeners.add(refresh);
        if (seen !== value) refresh({});
        return () => listeners.delete(refresh);
      }, []);
      return value;
    },
  };
}

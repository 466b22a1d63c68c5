// Loading, empty and failed states, and the hooks that lead to them.
import { html, useEffect, useState } from "../../vendor/preact.js";
import { isAbort } from "../api.js";
import { t } from "../i18n.js";
import { Icon } from "./icon.js";

/**
 * Call `load(signal)` now, and again when `inputs` change. Returns {data, error, loading, reload}.
 * The last data stays while the next is loaded.
 */
export function useLoad(load, inputs = []) {
  const [state, setState] = useState({ loading: true });
  const [round, setRound] = useState(0);
  useEffect(() => {
    const { signal, abort } = abortable();
    setState((last) => ({ data: last.data, loaded: last.loaded, loading: true }));
    load(signal).then(
      (data) => signal.aborted || setState({ data, loaded: true }),
      (error) => signal.aborted || setState({ error }),
    );
    return abort;
  }, [...inputs, round]);
  return { ...state, reload: () => setRound((last) => last + 1) };
}

/** For what a button does. Returns {run, busy, error}; `run` passes its arguments to `action`, and never throws. */
export function useAction(action) {
  const [state, setState] = useState({});
  async function run(...given) {
    setState({ busy: true });
    try {
      await action(...given);
      setState({});
    } catch (error) {
      setState(isAbort(error) ? {} : { error });
    }
  }
  return { ...state, run };
}

export function abortable() {
  const controller = new AbortController();
  return { signal: controller.signal, abort: () => controller.abort() };
}

/** Shows what `useLoad` gave. Its child is a function of the data. */
export function Loaded({ state, children }) {
  if (state.error) return html`<${Failure} error=${state.error} retry=${state.reload} />`;
  return state.loaded ? children(state.data) : html`<${Loading} />`;
}

export const Spinner = () => html`<span class="spinner" aria-hidden="true" />`;

export const Loading = ({ text = t("Loading…") }) => html`<div class="loading" role="status"><${Spinner} />${text}</div>`;

/** `tone` is "good", "warn", "danger" or none. */
export const Notice = ({ tone = "", icon = tone === "good" ? "check" : tone ? "warning" : "info", children }) =>
  html`<div class="notice ${tone}" role=${tone === "danger" ? "alert" : null}><${Icon} name=${icon} /><div>${children}</div></div>`;

/** Shows nothing if there is no `error`. */
export const Failure = ({ error, retry }) =>
  error &&
  html`<${Notice} tone="danger">
    <p>${error.message}</p>
    ${retry && html`<button type="button" onClick=${() => retry()}>${t("Try again")}</button>`}
  <//>`;

export const Empty = ({ icon, title, children }) =>
  html`<div class="empty"><${Icon} name=${icon} /><h2>${title}</h2>${children}</div>`;

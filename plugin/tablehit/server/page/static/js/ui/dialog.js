// A modal form.
import { html, useId, useLayoutEffect, useRef } from "../../vendor/preact.js";
import { t } from "../i18n.js";
import { Failure, Spinner, useAction } from "./states.js";

/**
 * Open for as long as it is rendered. `onSubmit` gets the values of its named inputs, and may be async. If it throws,
 * the dialog shows why and stays; otherwise `onClose` is called. Without `onSubmit` it can only be closed.
 */
export function Dialog({ title, action = t("Save"), onSubmit, onClose, children }) {
  const dialog = useRef();
  const titleId = useId();
  useLayoutEffect(() => dialog.current.showModal(), []);
  const close = () => dialog.current?.close();
  const submitting = useAction(async (form) => {
    await onSubmit(Object.fromEntries(new FormData(form)));
    close();
  });
  function submit(event) {
    event.preventDefault();
    event.stopPropagation();
    if (onSubmit) submitting.run(event.target);
  }
  return html`<dialog ref=${dialog} aria-labelledby=${titleId} onClose=${onClose}>
    <form class="stack" onSubmit=${submit}>
      <h2 id=${titleId}>${title}</h2>
      ${children}
      <${Failure} error=${submitting.error} />
      <footer class="row">
        <button type="button" onClick=${close}>${onSubmit ? t("Cancel") : t("Close")}</button>
        ${onSubmit && html`<button class="primary" disabled=${submitting.busy}>${submitting.busy && html`<${Spinner} />`}${action}</button>`}
      </footer>
    </form>
  </dialog>`;
}

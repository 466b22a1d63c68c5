// Saving corrections to the knowledge file, and taking them back.
import { html, useState } from "../../../vendor/preact.js";
import { get, post, put, remove } from "../../api.js";
import { t } from "../../i18n.js";
import { status } from "../../status.js";
import { Icon } from "../../ui/icon.js";
import { KeyButton, mayUse } from "../../ui/permission.js";
import { Failure, Spinner, useAction, useLoad } from "../../ui/states.js";
import { toast } from "../../ui/toast.js";

/**
 * `trials` are the reading options after each correction that is not saved. `path` is null for an upload.
 * `onSaved` is called when the knowledge file has changed.
 */
export function Saving({ path, trials, onUndo, onSaved }) {
  const key = `/${path}`; // without the slash, it would be every file of that name
  const server = status.use();
  const canSave = Boolean(path) && mayUse("knowledge");
  const entry = async (signal) => (await get("v1/knowledge", {}, signal)).files?.[key];
  const saved = useLoad(async (signal) => canSave && entry(signal), [key, canSave]);
  const [undoable, setUndoable] = useState(null);

  const writing = useAction(async (write, message) => {
    const before = await entry();
    await write(before);
    setUndoable(undoable && write === undo ? null : { before });
    saved.reload();
    onSaved();
    toast(message);
  });
  const restore = (value) => (value ? put("v1/knowledge/files", { key, value }) : remove("v1/knowledge/files", { key }));
  const save = () => post("v1/correct", { path: key, options: trials.at(-1) });
  const clear = ({ read: _, ...rest }) => restore(Object.keys(rest).length ? rest : null);
  const undo = () => restore(undoable.before);
  const Action = (write, message, label, kind) =>
    html`<button type="button" class=${kind} disabled=${writing.busy} onClick=${() => writing.run(write, message)}>${label}</button>`;

  if (!trials.length && !undoable && !saved.data?.read) return null;
  return html`<div class="sheet-saving ${trials.length ? "unsaved" : ""}" role="group" aria-label=${t("Corrections")}>
    <div class="row">
      <p class="grow">
        <strong>${trials.length ? t("{n} correction, not saved|{n} corrections, not saved", { n: trials.length }) : savedText(saved.data)}</strong>
        ${trials.length > 0 && !canSave && html` <span class="muted small">${obstacle(path, server)}</span>`}
      </p>
      ${writing.busy && html`<${Spinner} />`}
      ${trials.length > 0
        ? html`<button type="button" onClick=${onUndo}><${Icon} name="undo" />${t("Undo")}</button>
            ${canSave && Action(save, t("Saved. Answers now read the file this way."), t("Save"), "primary")}
            ${path && server.knowledge && !canSave && html`<${KeyButton}>${t("Enter a key")}<//>`}`
        : undoable
          ? Action(undo, t("Undone."), t("Undo"))
          : Action(clear, t("Removed. The file is read as it was at first."), t("Remove them"), "danger")}
    </div>
    <${Failure} error=${writing.error} />
  </div>`;
}

const savedText = (entry) => (entry?.read ? t("This file has saved corrections") : t("This file has no saved corrections"));

function obstacle(path, server) {
  if (!path) return t("An upload cannot keep corrections.");
  if (!server.knowledge) return t("To save them, start the server with TABLEHIT_KNOWLEDGE_FILE=knowledge.yaml.");
  return t("Only an admin can save them.");
}

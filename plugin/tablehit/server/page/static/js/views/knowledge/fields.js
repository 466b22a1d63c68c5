// What the editors of all sections share.
import { html } from "../../../vendor/preact.js";
import { put } from "../../api.js";
import { Field } from "../../ui/parts.js";
import { SqlEditor } from "../../ui/sql_editor.js";

/** An entry's name, which is typed once and then stays. */
export const NameField = ({ label, hint, name }) =>
  html`<${Field} label=${label} hint=${name === undefined && hint}>
    <input name="name" autocomplete="off" required readonly=${name !== undefined} defaultValue=${name ?? ""} />
  <//>`;

/** A label cannot reach into the editor, which has the same text as its accessible name. */
export const SqlField = ({ label, hint, value, onInput }) =>
  html`<div class="field">
    <span>${label}</span><${SqlEditor} label=${label} value=${value} onInput=${onInput} /><span class="muted small">${hint}</span>
  </div>`;

export const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

export async function putEntry(section, key, value) {
  await put(`v1/knowledge/${section}`, { key, value });
}

// Small parts that every view uses.
import { html } from "../../vendor/preact.js";
import { Icon } from "./icon.js";

/** A view's title, a line about it, and its buttons as children. */
export const Heading = ({ title, about, children }) =>
  html`<header class="heading">
    <div><h1>${title}</h1>${about && html`<p class="muted">${about}</p>`}</div>
    <div class="row">${children}</div>
  </header>`;

/** `tone` is "good", "warn", "danger" or none. */
export const Badge = ({ tone = "", icon, children }) =>
  html`<span class="badge ${tone}">${icon && html`<${Icon} name=${icon} />`}${children}</span>`;

/** A label around one input. */
export const Field = ({ label, hint, children }) =>
  html`<label class="field"><span>${label}</span>${children}${hint && html`<span class="muted small">${hint}</span>`}</label>`;

export const SearchBox = ({ label, value, onInput }) =>
  html`<div class="search grow">
    <${Icon} name="search" />
    <input type="search" aria-label=${label} placeholder=${label} value=${value} onInput=${(event) => onInput(event.target.value)} />
  </div>`;

/** A table that scrolls within itself. Cells are text or elements, and `numeric` lists the columns of numbers. */
export function Table({ label, columns, rows, numeric = [] }) {
  const kind = (at) => (numeric.includes(at) ? "number" : null);
  return html`<div class="scrolls" tabindex="0" role="region" aria-label=${label}>
    <table class="plain">
      <thead><tr>${columns.map((name, at) => html`<th scope="col" class=${kind(at)}>${name}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map((cell, at) => html`<td class=${kind(at)}>${cell}</td>`)}</tr>`)}</tbody>
    </table>
  </div>`;
}

// The selected cell, its row and its column, and the corrections that can be made to them.
import { html } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { Field } from "../../ui/parts.js";
import { columnAt, roleAt, tableAt } from "./places.js";
import { roleNames, typeNames } from "./wording.js";

/** `onChange` takes a change as the API does. It is null while none can be made. */
export function Inspector({ source, selected, table, onChange }) {
  const { sheet } = source;
  const row = selected && source.row(selected.y, selected.x);
  if (!row) {
    const hint = sheet.is_partial ? t("Select a cell to see all of it.") : t("Select a cell to correct its row or its column.");
    return html`<section><p class="muted small">${hint}</p></section>`;
  }
  const own = sheet.tables[tableAt(sheet, row, selected.x)] ?? sheet.tables[table];
  const column = columnAt(sheet, table, selected.x);
  const role = roleAt(sheet, row, selected.x);
  const header = own.layout.header_rows ?? [];
  const isBelow = row.number > Math.max(0, ...header);
  const { header: _, ...roles } = roleNames();
  const setHeader = (rows) => onChange({ header_rows: rows, table: own.name });
  const HeaderButton = ({ rows, children }) =>
    html`<button type="button" aria-disabled=${!onChange} onClick=${() => onChange && setHeader(rows)}>${children}</button>`;

  return html`<section class="stack">
    <div aria-live="polite">
      <h2>${sheet.letters[selected.x]}${row.number} <span class="muted small">${roleNames()[role]}</span></h2>
      <p class="sheet-cell">${source.cell(selected.x, selected.y) ?? html`<span class="muted">${t("Blank")}</span>`}</p>
    </div>
    ${!sheet.is_partial &&
    html`${isBelow &&
      html`<${Field} label=${t("This row is")} hint=${t("Only data rows are added up.")}>
        <${Choice} names=${roles} value=${role} onChoose=${onChange && ((chosen) => onChange({ row: row.number, role: chosen }))} />
      <//>`}
      <div class="row">
        ${String(header) !== String(row.number) && HeaderButton({ rows: [row.number], children: t("Make it the header") })}
        ${(header.includes(row.number - 1) || header.includes(row.number + 1)) &&
        !header.includes(row.number) &&
        HeaderButton({ rows: [...header, row.number], children: t("Add it to the header") })}
        ${header.includes(row.number) && HeaderButton({ rows: [], children: t("There is no header") })}
      </div>
      ${column &&
      html`<${Field} label=${t("{column} holds", { column: column.name })}>
        <${Choice} names=${typeNames()} value=${column.type} onChoose=${onChange && ((type) => onChange({ column: column.name, type }))} />
      <//>`}`}
  </section>`;
}

/** It is never disabled, which would take the keyboard's focus from it while a change is read. */
const Choice = ({ names, value, onChoose }) =>
  html`<select value=${value ?? ""} aria-busy=${!onChoose} onChange=${(event) => onChoose?.(event.target.value)}>
    ${!value && html`<option value="" disabled>${t("Outside any table")}</option>`}
    ${Object.entries(names).map(([key, name]) => html`<option value=${key}>${name}</option>`)}
  </select>`;

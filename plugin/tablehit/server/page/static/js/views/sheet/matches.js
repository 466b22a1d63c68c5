// What the view says of the rows behind an answer, and the ways to move among them.
import { html } from "../../../vendor/preact.js";
import { number, t } from "../../i18n.js";

/** `sources` are the answer's, for the names of their files. */
export function Matches({ sheet, sources, only, onOnly, onTable }) {
  const here = sheet.tables.map(({ name }) => name);
  const counts = { ...Object.fromEntries(sources.map(({ table }) => [table, 0])), ...sheet.matched_tables };
  const current = here.find((name) => counts[name]) ?? here.find((name) => name in counts);
  const n = sheet.matched_rows;
  const label = (table) => {
    const source = sources.find((each) => each.table === table);
    const name = source ? [source.file, source.sheet].filter(Boolean).join(" · ") : table;
    return counts[table] ? `${name} (${number(counts[table])})` : name;
  };
  return html`<div class="sheet-matches row">
    <p class="grow">
      ${n === null
        ? t("The rows behind this answer cannot be picked out here.")
        : html`<span class="sheet-mark" aria-hidden="true" />${t("{n} row of this sheet is behind the answer.|{n} rows of this sheet are behind the answer.", { n })}`}
    </p>
    ${n > 0 &&
    html`<label class="row small">
      <input type="checkbox" checked=${only} onChange=${(event) => onOnly(event.target.checked)} />${t("Only these")}
    </label>`}
    ${Object.keys(counts).length > 1 &&
    html`<select aria-label=${t("The tables behind the answer")} value=${current} onChange=${(event) => onTable(event.target.value)}>
      ${Object.keys(counts).map((table) => html`<option value=${table}>${label(table)}</option>`)}
    </select>`}
  </div>`;
}

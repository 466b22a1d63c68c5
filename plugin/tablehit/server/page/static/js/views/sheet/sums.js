// A table's rows and sums, beside what they were before the corrections, and what the reader has to say.
import { html } from "../../../vendor/preact.js";
import { number, t } from "../../i18n.js";
import { grouped, unitOf } from "./wording.js";

/** `before` is the same table without the corrections that are being tried, if there are any. */
export function Sums({ table, before }) {
  const earlier = (column) => before?.columns.find(({ letter }) => letter === column.letter);
  const added = table.columns.filter((column) => column.unit !== "%" && (column.sum ?? earlier(column)?.sum) != null);
  return html`<section>
    <h2>${t("Sums of the data rows")}</h2>
    <dl class="sheet-sums" aria-live="polite">
      <${Line} name=${t("Rows")} now=${number(table.row_count)} was=${before && number(before.row_count)} />
      ${added.map((column) => {
        const [now, was] = [column, earlier(column)].map((each) => (each?.sum == null ? "–" : grouped(each.sum)));
        return html`<${Line} name=${column.name} unit=${unitOf(column)} now=${now} was=${before && was} />`;
      })}
    </dl>
  </section>`;
}

const Line = ({ name, unit, now, was }) =>
  html`<div class=${was && was !== now ? "changed" : null}>
    <dt>${name}${unit && html` <span class="muted small">${unit}</span>`}</dt>
    <dd>${was && was !== now && html`<del><span class="unseen">${t("Before:")} </span>${was}</del> `}<span>${now}</span></dd>
  </div>`;

export function Notes({ table }) {
  const weighty = table.notes.filter(({ severity }) => severity !== "detail");
  const details = table.notes.filter(({ severity }) => severity === "detail");
  const list = (notes) => html`<ul class="sheet-notes small">${notes.map((note) => html`<li>${sentence(note)}</li>`)}</ul>`;
  return (
    table.notes.length > 0 &&
    html`<section class="stack">
      ${weighty.length > 0 && html`<div><h2>${t("Worth checking")}</h2>${list(weighty)}</div>`}
      ${details.length > 0 && html`<details><summary class="muted small">${t("How it was read")}</summary>${list(details)}</details>`}
    </section>`
  );
}

const sentence = ({ text, examples }) =>
  examples.length ? `${text.replace(/\.$/, "")}: ${examples.map((example) => `“${example}”`).join(", ")}.` : text;

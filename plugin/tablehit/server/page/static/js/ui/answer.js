// An answer or a query's result, as the server's `view` lays it out.
import { html } from "../../vendor/preact.js";
import { t } from "../i18n.js";
import { Chart } from "./chart.js";
import { Table } from "./parts.js";
import { Notice } from "./states.js";

const MOST_FIGURES = 4;
const LONGEST_FIGURE = 40;

/** One of `view.tables`: a few figures in large type, or else a table and any chart. */
export function ResultTable({ table: { label, columns, rows: cells, numeric, chart } }) {
  const rows = cells.map((row) => row.map((cell, at) => (numeric.includes(at) ? grouped(cell) : cell)));
  const isFigures = rows.length === 1 && columns.length <= MOST_FIGURES && rows[0].every((cell) => cell.length <= LONGEST_FIGURE);
  let body = html`<div class=${chart && columns.length <= 2 ? "beside" : "stack"}>
    ${chart && html`<${Chart} spec=${chart} />`}
    <${Table} label=${label || t("Result")} columns=${columns} rows=${rows} numeric=${numeric} />
  </div>`;
  if (!rows.length) body = html`<p class="muted">${t("No row matches.")}</p>`;
  if (isFigures) {
    body = html`<dl class="figures">${columns.map((name, at) => html`<div><dt>${name}</dt><dd>${rows[0][at] || "–"}</dd></div>`)}</dl>`;
  }
  return html`<div class="result stack">${label && html`<h3>${label}</h3>`}${body}</div>`;
}

/** Return a figure with its thousands set apart. A bare whole number may be a year or a code, and stays as it is. */
function grouped(cell) {
  return /^\d+$/.test(cell) ? cell : cell.replace(/\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** What could change the reader's mind, then what the answer covers and assumed. */
export function Remarks({ view: { coverage, gaps, caveats, assumptions } }) {
  const doubts = [...new Set([...gaps.map((gap) => t("Not included: {gap}", { gap })), ...caveats])]; // parts may share one
  const facts = [
    [t("Covers"), [...new Set(coverage)]],
    [t("Assumed"), assumptions],
  ].filter(([, lines]) => lines.length);
  return html`${doubts.length > 0 && html`<${Notice} tone="warn">${doubts.map((line) => html`<p class="small">${line}</p>`)}<//>`}
  ${facts.length > 0 &&
  html`<dl class="facts small">${facts.map(([name, lines]) => html`<dt>${name}</dt><dd>${lines.map((line) => html`<p>${line}</p>`)}</dd>`)}</dl>`}`;
}

export const AnswerView = ({ view }) =>
  html`<div class="stack">${view.tables.map((table) => html`<${ResultTable} table=${table} />`)}<${Remarks} view=${view} /></div>`;

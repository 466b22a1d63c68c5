// One line of the listing: a table, a series or a plain file.
import { html, useState } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { go, link } from "../../router.js";
import { choose } from "../../scope.js";
import { Icon } from "../../ui/icon.js";
import { Badge, Table } from "../../ui/parts.js";
import { Notice } from "../../ui/states.js";
import { sheetLink, sizeOf } from "./overview.js";

const GAPS_NAMED = 2;
const LEFT_OUT = {
  copy: () => t("Left out: a copy"),
  version: () => t("Left out: an earlier version"),
  roll_up: () => t("Left out: sums up the others"),
  part: () => t("Left out: part of another"),
  template: () => t("Left out: a template"),
};

export function TableRow({ table }) {
  const [open, setOpen] = useState(false);
  const { name, title, is_series: isSeries, parts, part_count: count, missing } = table;
  const leftOut = parts.filter((part) => part.left_out).length;
  const doubts = table.doubts.length + parts.filter((part) => part.doubts.some((doubt) => !table.doubts.includes(doubt))).length;
  const first = parts.find((part) => !part.left_out) ?? parts[0];
  return html`<li>
    <div class="entry">
      <${Icon} name=${isSeries ? "series" : "table"} />
      <div class="grow">
        <h2>
          ${isSeries ? html`<button class="name" aria-expanded=${open} onClick=${() => setOpen(!open)}>${name}</button>` : html`<a href=${sheetLink(first)}>${name}</a>`}
        </h2>
        <p class="muted small">${[isSeries ? t("A series of {n}", { n: count - leftOut }) : placeOf(first), title, sizeOf(table)].filter(Boolean).join(" · ")}</p>
        <div class="row">
          ${missing.length > 0 &&
          html`<${Badge} tone="warn" icon="warning">
            ${missing.length > GAPS_NAMED ? t("{n} periods missing", { n: missing.length }) : t("Missing: {periods}", { periods: missing.join(", ") })}
          <//>`}
          ${doubts > 0 && html`<${Badge} tone="warn" icon="info">${t("{n} doubt|{n} doubts", { n: doubts })}<//>`}
          ${leftOut > 0 && html`<${Badge}>${t("{n} left out", { n: leftOut })}<//>`}
          ${table.snapshots && html`<${Badge}>${t("Snapshots, not to be added up")}<//>`}
        </div>
      </div>
      <button class="quiet unfold" aria-expanded=${open} aria-label=${t("Details of {name}", table)} onClick=${() => setOpen(!open)}>
        <${Icon} name="next" />
      </button>
    </div>
    ${open && html`<${Details} table=${table} />`}
  </li>`;
}

function Details({ table: { name, columns, doubts, missing, parts, part_count: count } }) {
  const hasSites = parts.some((part) => part.site);
  const rows = parts.map((part) => [
    html`<a href=${sheetLink(part)}>${placeOf(part)}</a>`,
    html`<span class="period">${part.period}</span>`,
    ...(hasSites ? [part.site] : []),
    html`${part.left_out ? html`<${Badge}>${LEFT_OUT[part.left_out]?.() ?? part.left_out}<//>` : t("Counted")}
    ${part.doubts.map((doubt) => html`<p class="doubt small">${doubt}</p>`)}`,
  ]);
  const remarks = [...(missing.length > GAPS_NAMED ? [t("Missing: {periods}", { periods: missing.join(", ") })] : []), ...doubts];
  const own = count === 1 ? parts[0].doubts.filter((doubt) => !doubts.includes(doubt)) : [];
  return html`<div class="details stack">
    ${remarks.length + own.length > 0 && html`<${Notice} tone="warn">${[...remarks, ...own].map((line) => html`<p class="small">${line}</p>`)}<//>`}
    <ul class="row columns" aria-label=${t("Columns")}>
      ${columns.map(({ name, type, unit }) => html`<li>${name} <span class="muted">${typeName(type)}${unit && ` · ${unit}`}</span></li>`)}
    </ul>
    ${count > 1 &&
    html`<${Table} label=${t("The files of {name}", { name })} columns=${[t("File"), t("Period"), ...(hasSites ? [t("Site")] : []), t("Status")]} rows=${rows} />`}
    ${count > parts.length && html`<p class="muted small">${t("And {n} more.", { n: count - parts.length })}</p>`}
  </div>`;
}

export function FileRow({ file }) {
  function ask() {
    choose(file);
    go("ask");
  }
  return html`<li class="entry">
    <${Icon} name="table" />
    <h2 class="grow"><a href=${link("sheet", { file: file.id, files: JSON.stringify([file.id]) })}>${file.name}</a></h2>
    <button class="quiet" onClick=${ask}><${Icon} name="ask" />${t("Ask about it")}</button>
  </li>`;
}

const placeOf = ({ file, sheet }) => (sheet ? `${file} › ${sheet}` : file);

function typeName(type) {
  const names = { text: t("text"), integer: t("whole number"), decimal: t("decimal"), float: t("float"), date: t("date") };
  return { ...names, timestamp: t("date and time"), time: t("time"), boolean: t("yes or no") }[type] ?? type;
}

// What tables and their columns hold, and how tables join.
import { html, useState } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { Dialog } from "../../ui/dialog.js";
import { Icon } from "../../ui/icon.js";
import { Field } from "../../ui/parts.js";
import { NameField, putEntry } from "./fields.js";

const TableEntry = ({ value: { description, columns } }) =>
  html`${description && html`<p class="written">${description}</p>`}
  ${columns &&
  html`<dl class="facts small">${Object.entries(columns).map(([column, text]) => html`<dt>${column}</dt><dd>${text}</dd>`)}</dl>`}`;

function TableEditor({ name, value = {}, save, onClose }) {
  const known = Object.entries(value.columns ?? {});
  const [count, setCount] = useState(known.length + 1);
  const rows = Array.from({ length: count }, (_, at) => known[at] ?? ["", ""]);
  function submit(form) {
    const pairs = rows.map((_, at) => [form[`column${at}`].trim(), form[`text${at}`].trim()]);
    const entry = { description: form.description.trim(), columns: Object.fromEntries(pairs.filter(([, text]) => text)) };
    if ("" in entry.columns) throw new Error(t("A description lacks its column's name."));
    return save(form.name, () => putEntry("tables", form.name, entry));
  }
  return html`<${Dialog} title=${t("Describe a table")} onSubmit=${submit} onClose=${onClose}>
    <${NameField} label=${t("Table")} hint=${t("Its name in SQL, as Files shows it.")} name=${name} />
    <${Field} label=${t("What it holds")}><textarea name="description" rows="2" defaultValue=${value.description ?? ""} /><//>
    <div class="field">
      <span>${t("Its columns")}</span>
      ${rows.map(
        ([column, text], at) =>
          html`<div class="column-note">
            <input name="column${at}" aria-label=${t("Column")} placeholder=${t("Column")} defaultValue=${column} />
            <input name="text${at}" aria-label=${t("What it means")} placeholder=${t("What it means")} defaultValue=${text} />
          </div>`,
      )}
      <div><button type="button" class="quiet" onClick=${() => setCount(count + 1)}><${Icon} name="plus" />${t("Another column")}</button></div>
    </div>
  <//>`;
}

export const tables = {
  name: "tables",
  texts: () => ({
    title: t("Tables"),
    add: t("Describe a table"),
    empty: t("No table is described yet"),
    about: t("A description helps where names say little, as with Book1 or a column called GBP."),
  }),
  Entry: TableEntry,
  Editor: TableEditor,
};

function JoinEditor({ name, value, save, onClose }) {
  const submit = (form) => save(form.name, () => putEntry("joins", form.name, form.remark.trim() || null));
  return html`<${Dialog} title=${name === undefined ? t("Add a join") : t("Edit the join")} onSubmit=${submit} onClose=${onClose}>
    <${NameField} label=${t("Join")} hint=${t("Such as sales.customer_id = customers.code")} name=${name} />
    <${Field} label=${t("Remark")}><input name="remark" autocomplete="off" defaultValue=${value ?? ""} /><//>
  <//>`;
}

export const joins = {
  name: "joins",
  texts: () => ({
    title: t("Joins"),
    add: t("Add a join"),
    empty: t("No joins yet"),
    about: t("Say which columns link two tables, where their names do not show it."),
  }),
  Entry: ({ value }) => value && html`<p class="written">${value}</p>`,
  Editor: JoinEditor,
};

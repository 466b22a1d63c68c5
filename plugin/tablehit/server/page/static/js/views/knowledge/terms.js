// Definitions: what a word or a metric means here.
import { html, useState } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { Dialog } from "../../ui/dialog.js";
import { Field } from "../../ui/parts.js";
import { NameField, SqlField, lines, putEntry } from "./fields.js";

function Entry({ value: { meaning, sql, table, also } }) {
  const facts = [also && t("Also called {names}", { names: also.join(", ") }), table && t("On the table {table}", { table })];
  return html`${meaning && html`<p class="written">${meaning}</p>`}${sql && html`<pre>${sql}</pre>`}
  ${facts.some(Boolean) && html`<p class="muted small wrap">${facts.filter(Boolean).join(" · ")}</p>`}`;
}

function Editor({ name, value = {}, save, onClose }) {
  const [sql, setSql] = useState(value.sql ?? "");
  function submit(form) {
    if (!form.meaning.trim() && !sql.trim()) throw new Error(t("Give it a meaning, or SQL."));
    const entry = { meaning: form.meaning.trim(), sql: sql.trim() || null, table: form.table.trim() || null, also: lines(form.also) };
    return save(form.name, () => putEntry("terms", form.name, entry));
  }
  return html`<${Dialog} title=${name === undefined ? t("Add a definition") : t("Edit the definition")} onSubmit=${submit} onClose=${onClose}>
    <${NameField} label=${t("Term")} name=${name} />
    <${Field} label=${t("Meaning")}><textarea name="meaning" rows="3" autofocus=${name !== undefined} defaultValue=${value.meaning ?? ""} /><//>
    <div class="pair">
      <${Field} label=${t("Other names")} hint=${t("Optional; one on each line.")}>
        <textarea name="also" rows=${Math.max(1, value.also?.length ?? 0)} defaultValue=${value.also?.join("\n") ?? ""} />
      <//>
      <${Field} label=${t("Table")} hint=${t("Optional; it then applies only there.")}>
        <input name="table" autocomplete="off" defaultValue=${value.table ?? ""} />
      <//>
    </div>
    <${SqlField} label=${t("SQL that computes it")} hint=${t("Optional; an expression, a condition or a query.")} value=${sql} onInput=${setSql} />
  <//>`;
}

export const terms = {
  name: "terms",
  texts: () => ({
    title: t("Definitions"),
    add: t("Add a definition"),
    empty: t("No definitions yet"),
    about: t("Say what a word such as “revenue” means here. Answers then follow it, and name it."),
  }),
  Entry,
  Editor,
};

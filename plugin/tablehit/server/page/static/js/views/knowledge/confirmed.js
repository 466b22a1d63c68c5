// Confirmed questions, each with the query that answers it.
import { html, useState } from "../../../vendor/preact.js";
import { get, post } from "../../api.js";
import { t } from "../../i18n.js";
import { status } from "../../status.js";
import { Dialog } from "../../ui/dialog.js";
import { Badge, Field } from "../../ui/parts.js";
import { NameField, SqlField, lines, putEntry } from "./fields.js";

const Entry = ({ value: { sql, tables, example } }) =>
  html`<pre>${sql}</pre>
    ${(tables || example) &&
    html`<p class="row muted small wrap">
      ${example && html`<${Badge}>${t("Only an example")}<//>`}
      ${tables && t("Confirmed on {tables}", { tables: Object.keys(tables).join(", ") })}
    </p>`}`;

/** Have the server run the query and save it. Returns what to tell the person, if that is more than "Saved". */
async function confirm({ name: question, files = "", example }, sql) {
  const saved = await post("v1/confirm", { question, sql, files: lines(files) });
  if (example) {
    const entry = (await get("v1/knowledge")).confirmed[saved.question];
    await putEntry("confirmed", saved.question, { ...entry, example: true });
  } else if (saved.example_only) {
    return t("Saved as an example: it depends on the day, the asker or earlier questions.");
  }
}

function Editor({ name, value = {}, save, onClose }) {
  const [sql, setSql] = useState(value.sql ?? "");
  const title = name === undefined ? t("Confirm a question") : t("Edit the confirmed question");
  const submit = (form) => save(form.name, () => confirm(form, sql));
  return html`<${Dialog} title=${title} onSubmit=${submit} onClose=${onClose}>
    <${NameField} label=${t("Question")} name=${name} />
    <${SqlField} label=${t("SQL that answers it")} hint=${t("It is run before it is saved.")} value=${sql} onInput=${setSql} />
    ${!status.get().collection &&
    html`<${Field} label=${t("Its files")} hint=${t("One path on each line.")}><textarea name="files" rows="2" required /><//>`}
    <label class="row small"><input type="checkbox" name="example" defaultChecked=${value.example} />${t("Use it only as an example for the model")}</label>
  <//>`;
}

export const confirmed = {
  name: "confirmed",
  texts: () => ({
    title: t("Confirmed questions"),
    add: t("Confirm a question"),
    empty: t("No confirmed questions yet"),
    about: t("A confirmed question is answered by its SQL on today's data, with no model. You can also confirm any answer in Ask."),
  }),
  Entry,
  Editor,
};

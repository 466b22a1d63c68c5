// How files are read, and which version counts. A layout or a type is corrected in the sheet itself.
import { html } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { link } from "../../router.js";
import { Dialog } from "../../ui/dialog.js";
import { Field } from "../../ui/parts.js";
import { NameField, lines, putEntry } from "./fields.js";

function Entry({ name, value: { read = {}, replaces = [] } }) {
  const { types = {}, layout = [], ...options } = read;
  const facts = [
    [t("Replaces"), replaces],
    [t("Types"), Object.entries(types).map(([column, type]) => `${column}: ${type}`)],
    [t("Layout"), layout.map(describeLayout)],
    [t("Options"), Object.entries(options).map(([option, value]) => `${option}: ${value}`)],
  ].filter(([, items]) => items.length);
  const isOneFile = name.startsWith("/") && !name.includes("*");
  return html`<dl class="facts small">${facts.map(([label, items]) => html`<dt>${label}</dt><dd>${items.map((item) => html`<p>${item}</p>`)}</dd>`)}</dl>
    ${isOneFile && html`<p class="small"><a href=${link("sheet", { file: name.slice(1), sheet: layout[0]?.sheet })}>${t("Open the sheet")}</a></p>`}`;
}

function describeLayout({ sheet, header_rows: header, rows = [] }) {
  const parts = [
    sheet,
    header && (header.length ? t("header in row {rows}", { rows: header.join(", ") }) : t("no header")),
    rows.length > 0 && t("{n} row's role is set|{n} rows' roles are set", { n: rows.length }),
  ];
  return parts.filter(Boolean).join(" · ") || t("where the table lies");
}

function Editor({ name, value = {}, save, onClose }) {
  const submit = (form) => save(form.name, () => putEntry("files", form.name, { ...value, replaces: lines(form.replaces) }));
  return html`<${Dialog} title=${t("Say which version counts")} onSubmit=${submit} onClose=${onClose}>
    <${NameField} label=${t("The file that counts")} hint=${t("Its path, such as Budget/Targets v3.xlsx")} name=${name} />
    <${Field} label=${t("The files that it replaces")} hint=${t("One path on each line. * stands for any part of a name.")}>
      <textarea name="replaces" rows="3" required=${!value.read} defaultValue=${value.replaces?.join("\n") ?? ""} />
    <//>
  <//>`;
}

export const corrections = {
  name: "files",
  texts: () => ({
    title: t("Corrections"),
    add: t("Say which version counts"),
    empty: t("No corrections yet"),
    about: t("To correct a header, a row or a type, open the sheet from Files. What you save there is listed here."),
  }),
  Entry,
  Editor,
};

// Under the first question: how to set a model if there is none, and a few of the tables.
import { html } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { link } from "../../router.js";
import { status } from "../../status.js";
import { Icon } from "../../ui/icon.js";
import { Notice } from "../../ui/states.js";
import { Indexing, sheetLink, sizeOf, useOverview } from "../files/overview.js";

const TABLES_SHOWN = 4;

export function Welcome() {
  const { model, collection } = status.get();
  return html`${!model &&
  html`<${Notice}>
    <p><strong>${t("No model is set.")}</strong> ${t("SQL and the files work without one. For questions in words, start the server with:")}</p>
    <pre>--model gpt-4o-mini    # ${t("with OPENAI_API_KEY, or --base-url")}${"\n"}--model local          # ${t("a small one, on this machine")}</pre>
  <//>`}
  ${collection && html`<${SomeTables} />`}`;
}

function SomeTables() {
  const { data } = useOverview("", TABLES_SHOWN);
  if (!data) return null;
  if (data.indexing) return html`<${Indexing} progress=${data.indexing} />`;
  return html`<section class="stack">
    <div class="some-tables">
      ${data.tables.map(
        (table) =>
          html`<a class="card" href=${table.is_series ? link("files", { query: table.name }) : sheetLink(table.parts[0])}>
            <${Icon} name=${table.is_series ? "series" : "table"} />
            <span><strong>${table.name}</strong><span class="muted small">${sizeOf(table)}</span></span>
          </a>`,
      )}
    </div>
    <p class="muted small">
      ${data.count ? t("{n} table to ask about.|{n} tables to ask about.", { n: data.count }) : t("There are no tables yet.")}${" "}
      <a href=${link("files")}>${data.count ? t("See all files") : t("Add a file")}</a>
    </p>
  </section>`;
}

// An answer, and what can be done with it: see its rows, edit its SQL, download, confirm or correct it.
import { html, useState } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { link } from "../../router.js";
import { Remarks, ResultTable } from "../../ui/answer.js";
import { Icon } from "../../ui/icon.js";
import { Badge } from "../../ui/parts.js";
import { SqlEditor } from "../../ui/sql_editor.js";
import { Failure, Spinner, useAction } from "../../ui/states.js";
import { change, filesField, runSql, turns } from "./conversation.js";
import { DownloadButton } from "./download.js";
import { ConfirmButton, CorrectButton } from "./teaching.js";

const MOST_SOURCES = 50;

export function Answer({ turn }) {
  const hasParts = turn.view.tables.length > 1;
  return html`<div class="answer card stack">
    ${turn.view.tables.map((_, at) => html`<${Part} turn=${turn} at=${at} isAlone=${!hasParts} />`)}
    ${hasParts && html`<${Remarks} view=${turn.view} /><div class="row actions"><${CorrectButton} turn=${turn} /></div>`}
  </div>`;
}

function Part({ turn, at, isAlone }) {
  const [showsSql, setShowsSql] = useState(false);
  const edit = turn.edits[at];
  const result = edit?.result ?? turn.results[at];
  const table = edit ? { ...edit.view.tables[0], label: turn.view.tables[at].label } : turn.view.tables[at];
  const isConfirmed = turn.confirmedSql === result.sql || (!edit && turn.answer?.confirmed);
  return html`<section class="stack">
    ${(edit || isConfirmed) &&
    html`<div class="row">
      ${isConfirmed && html`<${Badge} tone="good" icon="check">${t("Confirmed")}<//>`}
      ${edit && html`<${Badge} icon="edit">${t("From your SQL")}<//>`}
    </div>`}
    <${ResultTable} table=${table} />
    ${(edit || isAlone) && html`<${Remarks} view=${edit?.view ?? turn.view} />`}
    <div class="row actions">
      ${result.sources.length > 0 &&
      html`<a class="button" href=${rowsLink(result, turn.files)}><${Icon} name="table" />${t("See the rows")}</a>`}
      <button class="quiet" aria-expanded=${showsSql} onClick=${() => setShowsSql(!showsSql)}><${Icon} name="code" />SQL</button>
      <${DownloadButton} sql=${result.sql} files=${turn.files} />
      <span class="grow" />
      ${isAlone && turn.question && html`<${CorrectButton} turn=${turn} />`}
      ${isAlone && !isConfirmed && html`<${ConfirmButton} turn=${turn} sql=${result.sql} />`}
    </div>
    ${showsSql && html`<${SqlPanel} turn=${turn} at=${at} sql=${result.sql} />`}
  </section>`;
}

function SqlPanel({ turn, at, sql }) {
  const [text, setText] = useState(sql);
  function setEdit(edit) {
    const { [at]: _, ...others } = turns.get().find(({ id }) => id === turn.id).edits;
    change(turn.id, { edits: edit ? { ...others, [at]: edit } : others });
  }
  const running = useAction(async () => setEdit(await runSql(text, turn.files)));
  function restore() {
    setEdit(null);
    setText(turn.results[at].sql);
  }
  return html`<${SqlEditor} label=${t("The answer's SQL")} value=${text} onInput=${setText} onRun=${running.run} />
    <${Failure} error=${running.error} />
    <div class="row">
      <button class="primary" disabled=${running.busy} onClick=${running.run}>
        ${running.busy ? html`<${Spinner} />` : html`<${Icon} name="play" />`}${t("Run this SQL")}
      </button>
      ${turn.edits[at] && html`<button class="quiet" onClick=${restore}><${Icon} name="undo" />${t("Back to the original")}</button>`}
    </div>`;
}

/** Return the address of the sheet at the rows behind a result, starting with a table in which some matched. */
function rowsLink({ sql, sources, evidence }, files) {
  const matched = new Set(evidence.matched_ranges.map(({ table }) => table));
  const places = [...sources]
    .sort((one, other) => matched.has(other.table) - matched.has(one.table))
    .slice(0, MOST_SOURCES)
    .map(({ file, sheet, table }) => ({ file: files.find(({ name }) => name === file)?.id ?? file, sheet, table }));
  const named = filesField(files).files;
  return link("sheet", { ...places[0], sql, sources: JSON.stringify(places), files: named && JSON.stringify(named) });
}

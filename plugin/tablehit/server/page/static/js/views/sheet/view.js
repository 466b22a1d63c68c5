// A sheet as the file has it, with what was made of each row. Corrections are tried here before they are saved.
import { html, useEffect, useMemo, useState } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { go, link } from "../../router.js";
import { Icon } from "../../ui/icon.js";
import { Badge, Heading } from "../../ui/parts.js";
import { Empty, Failure, Loaded, Spinner, useAction, useLoad } from "../../ui/states.js";
import { Grid } from "./grid.js";
import { Inspector } from "./inspector.js";
import { Matches } from "./matches.js";
import { tableAt } from "./places.js";
import { Saving } from "./saving.js";
import { fetchSheet, SheetSource } from "./source.js";
import { Notes, Sums } from "./sums.js";
import "./zh.js";

export default function SheetView({ params }) {
  if (!params.file && !params.sql && !params.table) {
    return html`<${Empty} icon="table" title=${t("No sheet is open")}><a class="button" href=${link("files")}>${t("Choose a file")}</a><//>`;
  }
  return html`<${OpenSheet} key=${JSON.stringify(params)} params=${params} />`;
}

/** Return a list that the address holds as JSON. */
function listIn(text) {
  try {
    return [JSON.parse(text)].flat().filter(Boolean);
  } catch {
    return [];
  }
}

function OpenSheet({ params }) {
  const { file, sheet, table, sql } = params;
  const [only, setOnly] = useState(false);
  const files = sql || !file ? listIn(params.files) : [file];
  const request = { files, sheet, table: sql || !file ? table : undefined, sql, only_matched: only };
  const state = useLoad(async (signal) => ({ request, sheet: await fetchSheet(request, signal) }), [only]);
  return html`<div class="view wide sheet">
    <${Loaded} state=${state}>
      ${(saved) => html`<${Editor} params=${params} saved=${saved} only=${only} onOnly=${setOnly} reload=${state.reload} />`}
    <//>
  </div>`;
}

/** `saved` is the sheet as answers read it. Each trial is the sheet after one more correction. Both have a request. */
function Editor({ params, saved, only, onOnly, reload }) {
  const [trials, setTrials] = useState({ of: saved, list: [] });
  const tried = trials.of === saved ? trials.list : [];
  const shown = tried.at(-1) ?? saved;
  const { sheet } = shown;
  const source = useMemo(() => new SheetSource(shown.request, sheet), [shown]);
  const [selected, select] = useState(null);
  const [failure, setFailure] = useState(null);
  const [, redraw] = useState();
  source.onError = setFailure;
  useEffect(() => () => source.close(), [source]);
  useEffect(() => {
    if (saved.sheet.first_matched !== null) select({ x: 0, y: saved.sheet.first_matched });
  }, [saved.request.only_matched]);

  // An upload is known by an id, and a file of the drive by its path.
  const given = saved.request.files;
  const path = given.length === 1 ? (given[0].path ?? given[0]) : (params.file ?? sheet.file);
  const changing = useAction(async (change) => {
    const { options } = await fetchSheet({ ...shown.request, only_matched: false, change });
    const request = { files: [{ path, options }], sheet: sheet.sheet };
    const trial = { request, sheet: await fetchSheet(request) };
    const number = selected && source.row(selected.y, selected.x)?.number;
    const y = only && !tried.length && number && (await new SheetSource(request, trial.sheet).offsetOf(number));
    setTrials({ of: saved, list: [...tried, trial] });
    if (y) select({ x: selected.x, y });
  });
  const jumping = useAction(async (row) => select({ x: selected?.x ?? 0, y: await source.offsetOf(row) }));

  const named = sheet.tables.findIndex(({ name }) => name === params.table);
  const at = selected ? tableAt(sheet, source.row(selected.y, selected.x), selected.x) : -1;
  const table = at >= 0 ? at : Math.max(named, 0);
  const open = (more) => go("sheet", { ...params, ...more }, { replace: true });

  return html`<${Heading} title=${sheet.file.split("/").at(-1)} about=${about(sheet)}>
      ${(changing.busy || jumping.busy) && html`<${Spinner} />`}
      ${sheet.is_partial && html`<${Badge} icon="key">${t("Only what you may see")}<//>`}
      <${GoToRow} onGo=${jumping.run} />
      <button type="button" onClick=${() => history.back()}><${Icon} name="back" />${t("Back")}</button>
    <//>
    ${sheet.sheets.length > 1 &&
    html`<nav class="sheet-tabs" aria-label=${t("Sheets")}>
      ${sheet.sheets.map(
        (name) => html`<button type="button" class="quiet" aria-current=${name === sheet.sheet} onClick=${() => open({ sheet: name })}>${name}</button>`,
      )}
    </nav>`}
    ${params.sql &&
    !tried.length &&
    html`<${Matches}
      sheet=${sheet}
      sources=${listIn(params.sources)}
      only=${only}
      onOnly=${onOnly}
      onTable=${(name) => open({ table: name, sheet: null, file: null })}
    />`}
    <${Saving}
      path=${path === sheet.file ? path : null}
      trials=${tried.map((trial) => trial.sheet.options)}
      onUndo=${() => setTrials({ of: saved, list: tried.slice(0, -1) })}
      onSaved=${reload}
    />
    <${Failure} error=${changing.error ?? jumping.error} />
    <${Failure} error=${failure} retry=${() => setFailure(null)} />
    <div class="sheet-body">
      <${Grid} source=${source} selected=${selected} table=${table} onSelect=${select} onLoad=${() => redraw({})} />
      <aside class="sheet-panel" aria-label=${t("Details")}>
        <${Inspector} source=${source} selected=${selected} table=${table} onChange=${changing.busy ? null : changing.run} />
        <${Sums} table=${sheet.tables[table]} before=${tried.length > 0 ? saved.sheet.tables[table] : null} />
        <${Notes} table=${sheet.tables[table]} />
      </aside>
    </div>`;
}

function about({ file, tables }) {
  const folder = file.split("/").slice(0, -1).join(" / ");
  const rows = t("{n} data row|{n} data rows", { n: tables.reduce((sum, table) => sum + table.row_count, 0) });
  return [folder, tables.length > 1 && t("{n} tables", { n: tables.length }), rows].filter(Boolean).join(" · ");
}

function GoToRow({ onGo }) {
  function submit(event) {
    event.preventDefault();
    onGo(Number(new FormData(event.target).get("row")));
    event.target.closest(".sheet").querySelector("regular-table").focus();
  }
  return html`<form class="sheet-go" onSubmit=${submit}>
    <input name="row" type="number" min="1" max="2000000000" required aria-label=${t("Go to row")} placeholder=${t("Go to row")} />
  </form>`;
}

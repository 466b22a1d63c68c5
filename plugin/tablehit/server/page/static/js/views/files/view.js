// Files: the drive as tablehit understands it.
import { html, useEffect, useState } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { go } from "../../router.js";
import { uploads } from "../../scope.js";
import { status } from "../../status.js";
import { FileButton } from "../../ui/file_button.js";
import { Icon } from "../../ui/icon.js";
import { Heading, SearchBox } from "../../ui/parts.js";
import { Empty, Loaded, Notice, useLoad } from "../../ui/states.js";
import { Additions, DropZone, useAdding } from "./adding.js";
import { FileRow, TableRow } from "./rows.js";
import { Indexing, inPages, useOverview } from "./overview.js";

const PAGE = 50;
const TYPING_MS = 250;

export default function FilesView({ params: { query = "" } }) {
  const [typed, setTyped] = useState(query);
  const [limit, setLimit] = useState(PAGE);
  const adding = useAdding();
  const own = uploads.use();
  useEffect(() => {
    setLimit(PAGE);
    if (query !== typed.trim()) setTyped(query);
  }, [query]);
  useEffect(() => {
    const timer = typed.trim() !== query && setTimeout(() => go("files", { query: typed.trim() }, { replace: true }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const { collection } = status.get();
  const more = html`<button class="more" onClick=${() => setLimit(2 * limit)}>${t("Show more")}</button>`;
  return html`<div class="view stack files">
    <${Heading} title=${t("Files")} about=${t("Open a table to see how it was read. Drop a file here to add it.")}>
      <${FileButton} class="primary" onFiles=${adding.add}><${Icon} name="upload" />${t("Add files")}<//>
    <//>
    <div class="row">
      <${SearchBox} label=${collection ? t("Search names, columns and values") : t("Search file names")} value=${typed} onInput=${setTyped} />
    </div>
    <${Additions} adding=${adding} />
    ${own.length > 0 &&
    html`<p class="muted small">${t("Your uploads. Only this tab can use them, and the server removes them after a while.")}</p>
      <ul class="listing">${own.map((file) => html`<${FileRow} key=${file.id} file=${file} />`)}</ul>`}
    <${collection ? Tables : PlainFiles} query=${query} limit=${limit} version=${adding.version} more=${more} />
    <${DropZone} onFiles=${adding.add} />
  </div>`;
}

function Tables({ query, limit, version, more }) {
  return html`<${Loaded} state=${useOverview(query, limit, version)}>
    ${({ indexing, files, count, tables, unread }) => {
      if (indexing) return html`<${Indexing} progress=${indexing} />`;
      const size = `${t("{n} table|{n} tables", { n: count })}${query ? "" : ` · ${t("{n} file|{n} files", { n: files })}`}`;
      return html`${!query && unread.length > 0 && html`<${Unread} files=${unread} />`}
      ${count
        ? html`<p class="muted small" role="status">${size}</p>
            <ul class="listing">${tables.map((table) => html`<${TableRow} key=${table.name} table=${table} />`)}</ul>`
        : html`<${Nothing} query=${query} />`}
      ${tables.length < count && more}`;
    }}
  <//>`;
}

/** For a server that has a folder, and no collection. */
function PlainFiles({ query, limit, more }) {
  const state = useLoad((signal) => inPages("v1/files", "files", { contains: query }, limit, signal), [query, limit]);
  return html`<${Loaded} state=${state}>
    ${({ files, truncated }) =>
      html`${files.length
        ? html`<ul class="listing">${files.map(({ path }) => html`<${FileRow} key=${path} file=${{ id: path, name: path }} />`)}</ul>`
        : html`<${Nothing} query=${query} />`}
      ${truncated && more}
      <${Notice}><p>${t("To search inside the files, join series and ask without choosing files, start the server with:")} <code>--collection</code></p><//>`}
  <//>`;
}

const Nothing = ({ query }) =>
  query
    ? html`<${Empty} icon="search" title=${t("Nothing matches")}><p>${t("Try a column's name, or fewer words.")}</p><//>`
    : html`<${Empty} icon="folder" title=${t("No tables yet")}><p>${t("Drop a CSV, Excel, ODS or Parquet file here.")}</p><//>`;

const Unread = ({ files }) =>
  html`<${Notice} tone="warn">
    <details class="unread">
      <summary>${t("{n} file could not be read|{n} files could not be read", { n: files.length })}</summary>
      ${files.map(({ path, message }) => html`<p class="small"><strong>${path}</strong><br />${message}</p>`)}
    </details>
  <//>`;

// Loads the collection's tables, waiting for its index, and says how big a table is.
import { html, useEffect } from "../../../vendor/preact.js";
import { get } from "../../api.js";
import { t } from "../../i18n.js";
import { link } from "../../router.js";
import { Spinner, useLoad } from "../../ui/states.js";
import "./zh.js";

const POLL_MS = 300; // the server itself waits a second for the index

/** As `useLoad`, for the first `limit` tables that match a query. `version` changes when files were added. */
export function useOverview(query, limit, version) {
  const state = useLoad((signal) => inPages("v1/collection", "tables", { query }, limit, signal), [query, limit, version]);
  useEffect(() => {
    const timer = state.data?.indexing && !state.loading && setTimeout(state.reload, POLL_MS);
    return () => clearTimeout(timer);
  }, [state.data, state.loading]);
  return state;
}

const LONGEST_PAGE = 1000;

/** Return a listing whose `field` holds its first `wanted` items, however many requests that takes. */
export async function inPages(path, field, params, wanted, signal) {
  for (const items = []; ; ) {
    const limit = Math.min(wanted - items.length, LONGEST_PAGE);
    const page = await get(path, { ...params, offset: items.length, limit }, signal);
    items.push(...page[field]);
    if (page[field].length < limit || items.length === wanted) return { ...page, [field]: items };
  }
}

export const Indexing = ({ progress: { done, total } }) =>
  html`<div class="card stack indexing" role="status">
    <p class="row"><${Spinner} />${total ? t("Reading the files: {done} of {total}", { done, total }) : t("Looking for files")}</p>
    <progress aria-label=${t("Indexing")} ...${total ? { max: total, value: done } : {}} />
  </div>`;

export const sheetLink = ({ file, sheet, table }) => link("sheet", { file, sheet, table });

export function sizeOf({ rows, columns, period }) {
  const height = rows != null && t("{n} row|{n} rows", { n: rows });
  return [height, t("{n} column|{n} columns", { n: columns.length }), period].filter(Boolean).join(" · ");
}

// The audit record: a list of the questions that were asked, or with `id`, all that is kept of one.
import { html, useEffect, useState } from "../../../vendor/preact.js";
import { get } from "../../api.js";
import { dateTime, t } from "../../i18n.js";
import { go, link } from "../../router.js";
import { Icon } from "../../ui/icon.js";
import { Field, Heading, SearchBox } from "../../ui/parts.js";
import { Needs } from "../../ui/permission.js";
import { Empty, Failure, Loaded, Spinner, useAction, useLoad } from "../../ui/states.js";
import { Outcome, cost, outcomes, userName } from "./labels.js";
import { Record } from "./record.js";
import "./zh.js";

const PAGE = 50;
const TYPING_MS = 250;

export default function HistoryView({ params: { id, ...filters } }) {
  const heading = id
    ? html`<div><a class="button quiet" href=${link("history", filters)}><${Icon} name="back" />${t("History")}</a></div>`
    : html`<${Heading} title=${t("History")} about=${t("Who asked what, and how each answer came about.")} />`;
  return html`<div class="view stack">
    ${heading}
    <${Needs} feature="audit">
      ${id ? html`<${Record} key=${id} id=${id} />` : html`<${Filters} filters=${filters} /><${Records} filters=${filters} />`}
    <//>
  </div>`;
}

/** The filters live in the address, so that going back from a record finds them again. */
function Filters({ filters }) {
  const [typed, setTyped] = useState(filters);
  const set = (name) => (value) => setTyped({ ...typed, [name]: value });
  const input = (name) => ({ value: typed[name] ?? "", onInput: (event) => set(name)(event.target.value) });
  useEffect(() => {
    if (link("history", typed) === link("history", filters)) return;
    const timer = setTimeout(() => go("history", typed, { replace: true }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => setTyped(filters), [link("history", filters)]);

  return html`<div class="stack">
    <div class="row"><${SearchBox} label=${t("Search the questions")} value=${typed.text ?? ""} onInput=${set("text")} /></div>
    <div class="filters">
      <${Field} label=${t("Outcome")}>
        <select ...${input("status")}>
          <option value="">${t("Any")}</option>
          ${Object.entries(outcomes()).map(([status, { text }]) => html`<option value=${status}>${text}</option>`)}
        </select>
      <//>
      <${Field} label=${t("User")}><input autocomplete="off" ...${input("user")} /><//>
      <${Field} label=${t("From (UTC)")}><input type="date" ...${input("since")} /><//>
      <${Field} label=${t("Until (UTC)")}><input type="date" ...${input("until")} /><//>
    </div>
  </div>`;
}

function Records({ filters }) {
  const page = async (before, signal) => (await get("v1/audit", { ...filters, before, limit: PAGE }, signal)).records;
  const first = useLoad((signal) => page(null, signal), [link("history", filters)]);
  const show = (records) => {
    if (records.length) return html`<${Pages} key=${records[0].id + link("history", filters)} first=${records} page=${page} filters=${filters} />`;
    if (Object.keys(filters).length) return html`<${Empty} icon="search" title=${t("No question matches")} />`;
    return html`<${Empty} icon="clock" title=${t("Nothing has been asked yet")}><p>${t("Each question appears here, from this page or from anywhere else.")}</p><//>`;
  };
  return html`<${Loaded} state=${first}>${show}<//>`;
}

function Pages({ first, page, filters }) {
  const [later, setLater] = useState([]);
  const records = [first, ...later].flat();
  const more = useAction(async () => setLater([...later, await page(records.at(-1).id)]));
  const item = ({ id, question, time, user, status, usage }) =>
    html`<li key=${id}>
      <a href=${link("history", { ...filters, id })}>
        <span class="grow">
          <span class="asked">${question}</span>
          <span class="muted small wrap">${[dateTime(time), userName(user), cost(usage)].filter(Boolean).join(" · ")}</span>
        </span>
        <${Outcome} status=${status} />
      </a>
    </li>`;
  return html`<ul class="entries records">${records.map(item)}</ul>
    <${Failure} error=${more.error} />
    ${(later.at(-1) ?? first).length === PAGE &&
    html`<button type="button" class="more" disabled=${more.busy} onClick=${more.run}>${more.busy && html`<${Spinner} />`}${t("Show older ones")}</button>`}`;
}

// The knowledge file, a section at a time: its entries can be searched, added, changed and removed.
import { html, useState } from "../../../vendor/preact.js";
import { get, remove } from "../../api.js";
import { number, t } from "../../i18n.js";
import { link } from "../../router.js";
import { Dialog } from "../../ui/dialog.js";
import { Icon } from "../../ui/icon.js";
import { Heading, SearchBox } from "../../ui/parts.js";
import { Needs } from "../../ui/permission.js";
import { Empty, Loaded, useLoad } from "../../ui/states.js";
import { toast } from "../../ui/toast.js";
import { confirmed } from "./confirmed.js";
import { corrections } from "./corrections.js";
import { joins, tables } from "./tables.js";
import { terms } from "./terms.js";
import "./zh.js";

// Each has its name in the file, its `texts`, an `Entry` that shows one value, and an `Editor` dialog.
const SECTIONS = [terms, confirmed, tables, joins, corrections];
const PAGE = 50;

export default function KnowledgeView({ params }) {
  const section = SECTIONS.find(({ name }) => name === params.section) ?? terms;
  return html`<div class="view stack">
    <${Heading} title=${t("Knowledge")} about=${t("What your team has settled. A change applies from the next question.")} />
    <${Needs} feature="knowledge"><${Sections} section=${section} /><//>
  </div>`;
}

function Sections({ section }) {
  const file = useLoad((signal) => get("v1/knowledge", {}, signal));
  const show = (data) =>
    html`<nav class="sections" aria-label=${t("Kinds of knowledge")}>
        ${SECTIONS.map(
          (each) =>
            html`<a href=${link("knowledge", { section: each.name })} aria-current=${each === section ? "page" : null}>
              ${each.texts().title}<span class="badge">${number(Object.keys(data[each.name] ?? {}).length)}</span>
            </a>`,
        )}
      </nav>
      <${Entries} key=${section.name} section=${section} entries=${data[section.name] ?? {}} onChange=${file.reload} />
      ${section === terms &&
      data.fiscal_year_starts &&
      html`<p class="muted small">${t("The fiscal year starts on {day}.", { day: data.fiscal_year_starts })}</p>`}`;
  return html`<${Loaded} state=${file}>${show}<//>`;
}

function Entries({ section, entries, onChange }) {
  const [query, setQuery] = useState("");
  const [shown, setShown] = useState(PAGE);
  const [editing, setEditing] = useState(null);
  const [removing, setRemoving] = useState(null);
  const texts = section.texts();
  const all = Object.entries(entries);
  const found = all.filter((entry) => textIn(entry).toLowerCase().includes(query.trim().toLowerCase()));
  const add = html`<button type="button" class="primary" onClick=${() => setEditing({})}><${Icon} name="plus" />${texts.add}</button>`;

  /** Have the server store an entry. A new one never takes the place of another unasked. */
  async function save(name, store) {
    const isTaken = all.some(([other]) => other.toLowerCase() === name.trim().toLowerCase());
    if (editing.name === undefined && isTaken) throw new Error(t("“{name}” is there already. Edit that entry.", { name }));
    toast((await store()) ?? t("Saved."));
    onChange();
  }
  async function removeEntry() {
    await remove(`v1/knowledge/${section.name}`, { key: removing });
    toast(t("Removed."));
    onChange();
  }

  const item = ([name, value]) =>
    html`<li key=${name}>
      <div class="grow stack"><h2 class="wrap">${name}</h2><${section.Entry} name=${name} value=${value} /></div>
      <button type="button" class="quiet" aria-label=${t("Edit {name}", { name })} title=${t("Edit")} onClick=${() => setEditing({ name, value })}>
        <${Icon} name="edit" />
      </button>
      <button type="button" class="quiet" aria-label=${t("Remove {name}", { name })} title=${t("Remove")} onClick=${() => setRemoving(name)}>
        <${Icon} name="trash" />
      </button>
    </li>`;

  return html`<div class="stack">
    <div class="row">
      ${all.length > 0 && html`<${SearchBox} label=${t("Search these entries")} value=${query} onInput=${setQuery} />${add}`}
    </div>
    ${!all.length && html`<${Empty} icon="book" title=${texts.empty}><p>${texts.about}</p>${add}<//>`}
    ${all.length > 0 && !found.length && html`<${Empty} icon="search" title=${t("No entry matches")} />`}
    ${found.length > 0 && html`<ul class="entries">${found.slice(0, shown).map(item)}</ul>`}
    ${found.length > shown &&
    html`<button type="button" class="more" onClick=${() => setShown(shown + PAGE)}>${t("Show more ({n} left)", { n: found.length - shown })}</button>`}
    ${editing && html`<${section.Editor} ...${editing} save=${save} onClose=${() => setEditing(null)} />`}
    ${removing !== null &&
    html`<${Dialog} title=${t("Remove this entry?")} action=${t("Remove")} onSubmit=${removeEntry} onClose=${() => setRemoving(null)}>
      <p class="wrap">${t("“{name}” will be taken out of the knowledge file, for everyone.", { name: removing })}</p>
    <//>`}
  </div>`;
}

const textIn = (value) => (typeof value === "object" ? Object.values(value ?? {}).map(textIn).join("\n") : String(value));

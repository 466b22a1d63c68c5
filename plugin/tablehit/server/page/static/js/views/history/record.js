// One record: the answer as it was given, what it rested on, and what it gives now.
import { html, useState } from "../../../vendor/preact.js";
import { get, request } from "../../api.js";
import { dateTime, t } from "../../i18n.js";
import { status } from "../../status.js";
import { AnswerView } from "../../ui/answer.js";
import { Icon } from "../../ui/icon.js";
import { Badge, Heading, Table } from "../../ui/parts.js";
import { Failure, Loaded, Notice, Spinner, useAction, useLoad } from "../../ui/states.js";
import { Outcome, cost, userName } from "./labels.js";
import { Steps } from "./steps.js";

const HASH_SHOWN = 12;

export function Record({ id }) {
  const path = `v1/audit/${encodeURIComponent(id)}`;
  const state = useLoad((signal) => get(path, { view: true }, signal));
  const show = (record) =>
    html`<${Heading} title=${record.question} about=${[dateTime(record.time), userName(record.user), cost(record.usage)].filter(Boolean).join(" · ")}>
        ${record.answer?.confirmed && html`<${Badge} tone="good" icon="book">${t("Confirmed")}<//>`}
        <${Outcome} status=${record.status} />
      <//>
      <${Answer} record=${record} />
      <${Rerun} path=${path} hasSql=${Boolean(record.view)} />
      <${Context} record=${record} />
      <${Files} files=${record.files} />
      <${Steps} steps=${record.steps} />
      <${Facts} record=${record} />`;
  return html`<article class="record stack"><${Loaded} state=${state}>${show}<//></article>`;
}

function Answer({ record: { answer, view } }) {
  if (view) return html`<section class="card stack"><${AnswerView} view=${view} />${view.tables.map(({ sql }) => html`<pre>${sql}</pre>`)}</section>`;
  if (answer?.error) return html`<${Notice} tone="warn"><p>${answer.error.message}</p><code>${answer.error.code}</code><//>`;
  return html`<${Notice}><p>${answer ? t("It needed no table, so tablehit stayed out.") : t("It was stopped before there was an answer.")}</p><//>`;
}

function Rerun({ path, hasSql }) {
  const [outcome, setOutcome] = useState(null);
  const again = useAction(async (ask) => {
    setOutcome(null);
    setOutcome(await (await request("POST", `${path}/rerun`, { params: { ask } })).json());
  });
  const button = (ask, icon, text) =>
    html`<button type="button" disabled=${again.busy} onClick=${() => again.run(ask)}><${Icon} name=${icon} />${text}</button>`;
  return html`<div class="row">
      ${hasSql && button(false, "play", t("Run its SQL on today's files"))}
      ${status.get().model && button(true, "ask", t("Ask it again"))}
      ${again.busy && html`<${Spinner} />`}
    </div>
    <${Failure} error=${again.error} />
    ${outcome &&
    html`<div role="status">
      <${Notice} tone=${outcome.same ? "good" : "warn"}>
        <strong>${outcome.same ? t("The result is the same.") : t("The result has changed.")}</strong>
        ${outcome.changes.map((change) => html`<p class="small">${change}</p>`)}
      <//>
    </div>`}`;
}

/** What came with the question. */
function Context({ record: { history, hints, passages } }) {
  const given = [
    ...history.map(([role, text]) => [role === "user" ? t("Asked before") : t("Replied"), text]),
    ...(hints ? [[t("Hints"), hints]] : []),
    ...passages.map(({ source, text }) => [source || t("Passage"), text]),
  ];
  return (
    given.length > 0 &&
    html`<details class="kept">
      <summary>${t("What came with the question")}</summary>
      <dl class="facts small">${given.map(([name, text]) => html`<dt>${name}</dt><dd class="written">${text}</dd>`)}</dl>
    </details>`
  );
}

function Files({ files }) {
  const row = ({ name, sha256 }) => [html`<span class="wrap">${name}</span>`, sha256 ? html`<code title=${sha256}>${sha256.slice(0, HASH_SHOWN)}</code>` : t("Not read")];
  return (
    files.length > 0 &&
    html`<details class="kept">
      <summary>${t("{n} file was opened|{n} files were opened", { n: files.length })}</summary>
      <${Table} label=${t("Files")} columns=${[t("File"), "SHA-256"]} rows=${files.map(row)} />
    </details>`
  );
}

function Facts({ record: { id, user, answer, usage, today, version } }) {
  const tokens = { sent: usage.prompt_tokens, received: usage.completion_tokens };
  const facts = [
    [t("Id"), id],
    [t("User"), user && JSON.stringify(user)],
    [t("Model"), usage.model_calls > 0 && answer?.model],
    [t("Tokens"), usage.model_calls > 0 && t("{sent} sent, {received} received", tokens)],
    [t("Counted as today"), today],
    ["tablehit", version],
  ].filter(([, text]) => text);
  return html`<dl class="facts small">${facts.map(([name, text]) => html`<dt>${name}</dt><dd>${text}</dd>`)}</dl>`;
}

// One question with its stages, and then its answer or why there is none.
import { html, useEffect, useRef } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { Icon } from "../../ui/icon.js";
import { Notice, Spinner } from "../../ui/states.js";
import { Answer } from "./answer.js";
import { run } from "./conversation.js";

const STAGES = {
  indexing: () => t("Indexing the files"),
  reading: () => t("Reading the files"),
  downloading: () => t("Downloading the model"),
  converting: () => t("Preparing the model"),
  loading: () => t("Loading the model"),
  planning: () => t("Asking the model"),
  querying: () => t("Running the query"),
};

export function Turn({ turn, isLast }) {
  const element = useRef();
  const isRunning = Boolean(turn.stop);
  useEffect(() => {
    if (isLast) element.current.scrollIntoView({ block: "start" });
  }, [isRunning]);
  return html`<article class="turn stack" ref=${element}>
    <header>
      ${turn.sql ? html`<pre>${turn.sql}</pre>` : html`<h2>${turn.question}</h2>`}
      ${turn.files.length > 0 && html`<p class="muted small">${turn.files.map(({ name }) => name).join(", ")}</p>`}
    </header>
    <p class="unseen" role="status">${turn.view && t("The answer is ready.")}</p>
    <${Outcome} turn=${turn} />
  </article>`;
}

function Outcome({ turn }) {
  if (turn.stop) return html`<${Stages} stages=${turn.stages} />`;
  if (turn.view) return html`<${Answer} turn=${turn} />`;
  const again = html`<button onClick=${() => run(turn)}>${t("Try again")}</button>`;
  if (turn.stopped) return html`<${Notice}><p>${t("You stopped this question.")}</p>${again}<//>`;
  if (!turn.error) return html`<${Notice}><p>${t("There is nothing in this question to compute from the files.")}</p><//>`;
  if (turn.error.code === "unanswerable") {
    return html`<${Notice} tone="warn"><strong>${t("The files cannot answer this")}</strong><p>${turn.error.message}</p><//>`;
  }
  return html`<${Notice} tone="danger"><strong>${t("There is no answer")}</strong><p>${turn.error.message}</p>${!turn.sql && again}<//>`;
}

function Stages({ stages }) {
  const shown = stages.length ? stages : [{}];
  return html`<ol class="stages card" aria-live="polite">
    ${shown.map(({ stage, done, total }, at) => {
      const isCurrent = at === shown.length - 1;
      return html`<li class=${isCurrent ? null : "muted"}>
        ${isCurrent ? html`<${Spinner} />` : html`<${Icon} name="check" />`}${STAGES[stage]?.() ?? t("Working")}
        ${isCurrent && total > 0 && html`<progress max=${total} value=${done} />`}
      </li>`;
    })}
  </ol>`;
}

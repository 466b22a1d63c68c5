// The stages of one answer on a time line, with each query and each exchange with the model.
import { html } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { Badge } from "../../ui/parts.js";
import { seconds } from "./labels.js";

const stageNames = () => ({
  search: t("Searching the index"),
  read: t("Reading files"),
  describe: t("Describing tables"),
  inspect: t("Describing tables"),
  review_views: t("Looking for doubtful layouts"),
  model: t("Asking the model"),
  query: t("Running a query"),
});

export function Steps({ steps }) {
  const whole = Math.max(...steps.map((step) => step.start + step.seconds)) || 1;
  return (
    steps.length > 0 &&
    html`<details class="kept">
      <summary>${t("{n} step|{n} steps", { n: steps.length })}</summary>
      <ol class="entries steps">${steps.map((step) => html`<${Step} step=${step} whole=${whole} />`)}</ol>
    </details>`
  );
}

function Step({ step, whole }) {
  const place = { marginLeft: `${(99 * step.start) / whole}%`, width: `${(99 * step.seconds) / whole}%` };
  const sent = step.request?.messages?.map(({ role, content }) => `[${role}]\n${content}`).join("\n\n");
  const reply = step.reply && (step.reply.choices?.[0]?.message?.content ?? JSON.stringify(step.reply));
  const folded = (title, text) => text && html`<details><summary class="small">${title}</summary><pre tabindex="0">${text}</pre></details>`;
  return html`<li class="stack">
    <div class="timing small">
      <span class="wrap">${stageNames()[step.stage] ?? step.stage} ${step.error && html`<${Badge} tone="warn">${step.error}<//>`}</span>
      <span class="track" aria-hidden="true"><span style=${place} /></span>
      <span class="muted">${seconds(step.seconds)}</span>
    </div>
    ${step.message && html`<p class="muted small wrap">${step.message}</p>`} ${step.sql && html`<pre>${step.sql}</pre>`}
    ${folded(t("What the model was sent"), sent)} ${folded(t("Its reply"), reply)}
  </li>`;
}

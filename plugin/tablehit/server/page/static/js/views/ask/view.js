// Ask: the conversation, and the box in which the next question is written.
import { html } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { Icon } from "../../ui/icon.js";
import { Heading } from "../../ui/parts.js";
import { Composer } from "./composer.js";
import { startOver, turns } from "./conversation.js";
import { Turn } from "./turn.js";
import { Welcome } from "./welcome.js";
import "./zh.js";

export default function AskView() {
  const all = turns.use();
  return html`<div class="view ask ${all.length ? "" : "fresh"}">
    ${all.length
      ? html`<div class="turns">
          <${Heading} title=${t("Ask")}>
            <button class="quiet" onClick=${startOver}><${Icon} name="plus" />${t("New conversation")}</button>
          <//>
          ${all.map((turn) => html`<${Turn} key=${turn.id} turn=${turn} isLast=${turn === all.at(-1)} />`)}
        </div>`
      : html`<header class="greeting">
          <h1>${t("What would you like to know?")}</h1>
          <p class="muted">${t("Each answer is computed over every row, and shows the cells behind it.")}</p>
        </header>`}
    <${Composer} running=${all.find((turn) => turn.stop)} isFollowUp=${all.length > 0} />
    ${!all.length && html`<${Welcome} />`}
  </div>`;
}

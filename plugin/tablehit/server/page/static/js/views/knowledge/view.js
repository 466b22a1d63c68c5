import { html } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { Heading } from "../../ui/parts.js";

export default function KnowledgeView() {
  return html`<div class="view stack"><${Heading} title=${t("Knowledge")} /></div>`;
}

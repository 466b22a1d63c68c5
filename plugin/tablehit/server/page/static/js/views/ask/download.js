// Saves a query's whole result as a file.
import { html, useState } from "../../../vendor/preact.js";
import { request } from "../../api.js";
import { t } from "../../i18n.js";
import { Dialog } from "../../ui/dialog.js";
import { Icon } from "../../ui/icon.js";
import { filesField } from "./conversation.js";

const FORMATS = { xlsx: "Excel", csv: "CSV", parquet: "Parquet" };
const SAVING_MS = 60_000;

export function DownloadButton({ sql, files }) {
  const [open, setOpen] = useState(false);
  async function save({ format }) {
    const response = await request("POST", "v1/export", { body: { sql, format, ...filesField(files) } });
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: `result.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
  }
  return html`<button class="quiet" onClick=${() => setOpen(true)}><${Icon} name="download" />${t("Download")}</button>
    ${open &&
    html`<${Dialog} title=${t("Download the whole result")} action=${t("Download")} onSubmit=${save} onClose=${() => setOpen(false)}>
      <div class="row choices" role="radiogroup" aria-label=${t("Format")}>
        ${Object.entries(FORMATS).map(
          ([format, name], at) => html`<label><input type="radio" name="format" value=${format} defaultChecked=${!at} />${name}</label>`,
        )}
      </div>
    <//>`}`;
}

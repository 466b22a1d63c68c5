// Entering a key, and what to say where a feature is not set up or not allowed.
import { html, useState } from "../../vendor/preact.js";
import { request, setKey } from "../api.js";
import { t } from "../i18n.js";
import { loadStatus, status } from "../status.js";
import { Dialog } from "./dialog.js";
import { Icon } from "./icon.js";
import { Field } from "./parts.js";
import { Empty } from "./states.js";

const SETUP = {
  knowledge: () => ({
    icon: "book",
    title: t("No knowledge file is set"),
    text: t("It keeps definitions, confirmed questions and corrections to sheets. Start the server with:"),
    command: "TABLEHIT_KNOWLEDGE_FILE=knowledge.yaml",
  }),
  audit: () => ({
    icon: "clock",
    title: t("No record is kept"),
    text: t("The record holds each question, its SQL and its answer, and so holds cells. Start the server with:"),
    command: "TABLEHIT_AUDIT_DIR=audit",
  }),
};

/** Return whether this caller can use "knowledge" or "audit". */
export const mayUse = (feature) => status.get()[feature] && status.get().is_admin;

/** Shows its children if the caller can use `feature`, "knowledge" or "audit", and otherwise how to get there. */
export function Needs({ feature, children }) {
  const { is_admin: admin, [feature]: isSet } = status.use();
  if (!isSet) {
    const { icon, title, text, command } = SETUP[feature]();
    return html`<${Empty} icon=${icon} title=${title}><p>${text}</p><pre>${command}</pre><//>`;
  }
  if (admin) return children;
  return html`<${Empty} icon="key" title=${t("This is for admins")}>
    <p>${t("It takes the server's admin key, or an account that is listed as an admin.")}</p>
    <${KeyButton} class="primary">${t("Enter a key")}<//>
  <//>`;
}

export function KeyButton({ children, ...attributes }) {
  const [open, setOpen] = useState(false);
  async function save({ key }) {
    await request("GET", "v1/status", { key: key.trim() }); // a wrong key must not replace one that works
    setKey(key.trim());
    await loadStatus();
  }
  return html`<button type="button" ...${attributes} onClick=${() => setOpen(true)}><${Icon} name="key" />${children}</button>
    ${open &&
    html`<${Dialog} title=${t("Enter a key")} action=${t("Continue")} onSubmit=${save} onClose=${() => setOpen(false)}>
      <${Field} label=${t("Key")} hint=${t("It is kept until this tab is closed.")}>
        <input name="key" type="password" autocomplete="off" required />
      <//>
    <//>`}`;
}

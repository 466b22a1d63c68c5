// Saves what a reader knows to the knowledge file: that an answer is right, or what a term means.
import { html, useState } from "../../../vendor/preact.js";
import { post } from "../../api.js";
import { t } from "../../i18n.js";
import { Dialog } from "../../ui/dialog.js";
import { Icon } from "../../ui/icon.js";
import { Field } from "../../ui/parts.js";
import { mayUse, Needs } from "../../ui/permission.js";
import { status } from "../../status.js";
import { toast } from "../../ui/toast.js";
import { change, filesField, run } from "./conversation.js";

export function ConfirmButton({ turn, sql }) {
  async function confirm({ question }) {
    const { example_only: reason } = await post("v1/confirm", { question, sql, ...filesField(turn.files) });
    change(turn.id, { confirmedSql: sql });
    toast(reason ? t("Saved as an example for the model: {reason}", { reason }) : t("Confirmed. This SQL now answers the question."));
  }
  return html`<${Teach} icon="check" label=${t("Confirm")} title=${t("Confirm this answer")} action=${t("Confirm")} onSubmit=${confirm}>
    <p class="muted">${t("From now on this question is answered by this SQL, on the data of the day.")}</p>
    <${Field} label=${t("Question")} hint=${t("Word it so that it makes sense without the conversation.")}>
      <input name="question" defaultValue=${turn.question ?? ""} required />
    <//>
    <pre>${sql}</pre>
  <//>`;
}

export function CorrectButton({ turn }) {
  async function define({ term, meaning }) {
    await post("v1/define", { term, meaning });
    toast(t("Saved what “{term}” means.", { term }));
    run(turn);
  }
  return html`<${Teach} icon="edit" label=${t("Correct")} title=${t("Correct this answer")} action=${t("Save and ask again")} onSubmit=${define}>
    <p class="muted">${t("Say what a word of the question means here. Everyone's later answers will use it.")}</p>
    <${Field} label=${t("Term")}><input name="term" placeholder=${t("revenue")} required /><//>
    <${Field} label=${t("Meaning")}><textarea name="meaning" rows="3" placeholder=${t("Paid amounts, without tax.")} required /><//>
    <p class="muted small">${t("If a sheet was misread, open its rows and correct it there. You can also edit the SQL and confirm that.")}</p>
  <//>`;
}

/** A button that opens a form or, where knowledge cannot be changed, says what that takes. */
function Teach({ icon, label, title, action, onSubmit, children }) {
  const [open, setOpen] = useState(false);
  status.use();
  return html`<button class="quiet" onClick=${() => setOpen(true)}><${Icon} name=${icon} />${label}</button>
    ${open &&
    html`<${Dialog} title=${title} action=${action} onSubmit=${mayUse("knowledge") && onSubmit} onClose=${() => setOpen(false)}>
      <${Needs} feature="knowledge">${children}<//>
    <//>`}`;
}

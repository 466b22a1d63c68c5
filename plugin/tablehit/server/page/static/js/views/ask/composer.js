// The box for a question or for SQL, with the files that it is limited to.
import { html, useLayoutEffect, useRef } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { link } from "../../router.js";
import { choose, chosenFiles, unchoose, upload } from "../../scope.js";
import { status } from "../../status.js";
import { createStore } from "../../store.js";
import { FileButton } from "../../ui/file_button.js";
import { Icon } from "../../ui/icon.js";
import { SqlEditor } from "../../ui/sql_editor.js";
import { Failure, Spinner, useAction } from "../../ui/states.js";
import { send } from "./conversation.js";

/** What is being written outlasts a look at another view. */
const draft = createStore({ question: "", sql: "", mode: null });
const write = (fields) => draft.set({ ...draft.get(), ...fields });

export function Composer({ running, isFollowUp }) {
  const { model, collection } = status.get();
  const [written, files] = [draft.use(), chosenFiles.use()];
  const mode = model ? (written.mode ?? "question") : "sql";
  const needsFile = !collection && !files.length;
  const attaching = useAction(async (given) => {
    for (const file of given) choose(await upload(file));
  });

  function submit(event) {
    event?.preventDefault();
    const text = draft.get()[mode].trim();
    if (!text || running || needsFile) return;
    send({ [mode]: text });
    if (mode === "question") write({ question: "" });
  }

  return html`<form class="composer" onSubmit=${submit}>
    <${Failure} error=${attaching.error} />
    <div class="box">
      ${mode === "sql"
        ? html`<${SqlEditor} label=${t("SQL to run")} hint="SELECT count(*) FROM …" value=${written.sql} onInput=${(sql) => write({ sql })} onRun=${submit} />`
        : html`<${QuestionBox} value=${written.question} isFollowUp=${isFollowUp} onSubmit=${submit} />`}
      <div class="row tools">
        ${model && html`<${Modes} mode=${mode} />`}
        <${FileButton} class="quiet" onFiles=${attaching.run} title=${t("Ask about a file of your own, without adding it to the drive")}>
          ${attaching.busy ? html`<${Spinner} />` : html`<${Icon} name="upload" />`}${t("Attach")}
        <//>
        ${files.map((file) => html`<${Chip} key=${file.id} file=${file} />`)}
        ${needsFile && html`<a class="small" href=${link("files")}>${t("Choose the files to ask about")}</a>`}
        ${running
          ? html`<button key="stop" type="button" class="submit" onClick=${running.stop}><${Icon} name="stop" />${t("Stop")}</button>`
          : html`<button key="send" class="submit primary" disabled=${!written[mode].trim() || needsFile}>
              <${Icon} name=${mode === "sql" ? "play" : "send"} />${mode === "sql" ? t("Run") : t("Ask")}
            </button>`}
      </div>
    </div>
  </form>`;
}

function QuestionBox({ value, isFollowUp, onSubmit }) {
  const box = useRef();
  useLayoutEffect(() => {
    if (!isFollowUp && matchMedia("(pointer: fine)").matches) box.current.focus();
  }, [isFollowUp]);
  useLayoutEffect(() => {
    box.current.style.height = "auto";
    box.current.style.height = `${box.current.scrollHeight}px`;
  }, [value]);
  // In an input method, as for Chinese, Enter picks a word.
  const onKeyDown = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229 && onSubmit(event);
  return html`<textarea
    ref=${box}
    rows="1"
    aria-label=${t("Your question")}
    placeholder=${isFollowUp ? t("Ask a follow-up") : t("Ask about your spreadsheets")}
    value=${value}
    onInput=${(event) => write({ question: event.target.value })}
    onKeyDown=${(event) => void onKeyDown(event)}
  />`;
}

const Modes = ({ mode }) =>
  html`<div class="modes" role="group" aria-label=${t("How to ask")}>
    <button type="button" aria-pressed=${mode === "question"} onClick=${() => write({ mode: "question" })}>${t("Question")}</button>
    <button type="button" aria-pressed=${mode === "sql"} onClick=${() => write({ mode: "sql" })}>SQL</button>
  </div>`;

const Chip = ({ file }) =>
  html`<button type="button" class="chip" aria-label=${t("Remove {name}", file)} onClick=${() => unchoose(file)}>
    <span>${file.name}</span><${Icon} name="close" />
  </button>`;

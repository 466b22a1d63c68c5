// Adding files, by the button or by dropping them: to the drive where the caller may, and otherwise as private uploads.
import { html, useEffect, useRef, useState } from "../../../vendor/preact.js";
import { post } from "../../api.js";
import { t } from "../../i18n.js";
import { asForm, upload } from "../../scope.js";
import { status } from "../../status.js";
import { Icon } from "../../ui/icon.js";
import { Failure, Spinner } from "../../ui/states.js";
import { toast } from "../../ui/toast.js";

/** Returns `add(files)`, the name being sent, the failures, and a `version` that grows when the drive has. */
export function useAdding() {
  const [state, setState] = useState({ failures: [], version: 0 });
  const update = (fields) => setState((last) => ({ ...last, ...fields(last) }));
  async function add(files) {
    update(() => ({ failures: [] }));
    for (const file of files) {
      update(() => ({ sending: file.name }));
      try {
        await send(file);
        toast(t("Added {name}", { name: file.name }));
      } catch ({ message }) {
        const named = message.includes(file.name) ? message : `${file.name}: ${message}`;
        update(({ failures }) => ({ failures: [...failures, { message: named }] }));
      }
    }
    update(({ version }) => ({ sending: null, version: version + 1 }));
  }
  return { ...state, add };
}

async function send(file) {
  const { may_add_files: mayAdd, max_upload_bytes: most } = status.get();
  // A browser reports a refusal that comes in mid-upload only as a broken connection.
  if (file.size > most) throw new Error(t("It is over the limit of {n} MiB.", { n: Math.ceil(most / 2 ** 20) }));
  await (mayAdd ? post("v1/collection/files", asForm(file)) : upload(file));
}

export const Additions = ({ adding: { sending, failures } }) =>
  html`${sending && html`<p class="row muted" role="status"><${Spinner} />${t("Sending {name}", { name: sending })}</p>`}
  ${failures.map((error) => html`<${Failure} error=${error} />`)}`;

/** Takes files that are dropped anywhere on the page, and covers it while they are held over it. */
export function DropZone({ onFiles }) {
  const [isOver, setOver] = useState(false);
  const latest = useRef();
  latest.current = onFiles;
  useEffect(() => {
    const listening = new AbortController();
    function on(name, handle) {
      const listener = (event) => event.dataTransfer?.types.includes("Files") && (event.preventDefault(), handle(event));
      addEventListener(name, listener, { signal: listening.signal });
    }
    on("dragover", () => setOver(true));
    on("dragleave", (event) => event.relatedTarget || setOver(false));
    on("drop", (event) => (setOver(false), latest.current([...event.dataTransfer.files])));
    return () => listening.abort();
  }, []);
  return isOver && html`<div class="drop-zone"><${Icon} name="upload" />${t("Drop to add")}</div>`;
}

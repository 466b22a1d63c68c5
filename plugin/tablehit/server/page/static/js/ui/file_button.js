// A button that opens the browser's file chooser.
import { html, useRef } from "../../vendor/preact.js";
import { status } from "../status.js";

export function FileButton({ onFiles, children, ...attributes }) {
  const input = useRef();
  function chosen({ target }) {
    onFiles([...target.files]);
    target.value = ""; // so that the same file can be chosen again
  }
  return html`<button type="button" ...${attributes} onClick=${() => input.current.click()}>${children}</button>
    <input ref=${input} type="file" hidden multiple accept=${status.get().suffixes.join()} onChange=${chosen} />`;
}

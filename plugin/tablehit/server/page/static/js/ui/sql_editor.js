// An editor for SQL. Its library is loaded when one is first shown.
import { html, useEffect, useRef } from "../../vendor/preact.js";

/** Ctrl-Enter calls `onRun`. Tab leaves the editor, as it does any other field. */
export function SqlEditor({ label, hint = "", value, onInput, onRun }) {
  const host = useRef();
  const editor = useRef();
  const latest = useRef();
  latest.current = { value, onInput, onRun };

  useEffect(() => {
    import("../../vendor/editor.js").then((library) => {
      if (host.current) editor.current = mount(library, host.current, label, hint, latest);
    });
    return () => editor.current?.destroy();
  }, []);
  useEffect(() => {
    const text = editor.current?.state.doc;
    if (text && String(text) !== value && !editor.current.hasFocus) editor.current.dispatch({ changes: { from: 0, to: text.length, insert: value } });
  }, [value]);

  return html`<div class="sql-editor" ref=${host} />`;
}

/** Left to Chrome, typing over coloured text would try to keep its colour in an inline style, against the policy. */
function typeOverSelection({ inputType, data }, editor) {
  if (inputType !== "insertText" || editor.state.selection.main.empty) return false;
  editor.dispatch(editor.state.replaceSelection(data ?? ""), { userEvent: "input.type" });
  return true;
}

function mount(library, host, label, hint, latest) {
  const { EditorView, HighlightStyle, keymap, tags } = library;
  // In a shadow root the library adopts its styles. Outside one it adds a style element, which the page's policy forbids.
  const root = host.attachShadow({ mode: "open" });
  const colours = HighlightStyle.define([
    { tag: tags.keyword, color: "var(--accent)", fontWeight: "600" },
    { tag: [tags.string, tags.number], color: "var(--warn)" },
    { tag: tags.comment, color: "var(--muted)" },
  ]);
  const run = () => (latest.current.onRun?.(), true);
  return new EditorView({
    root,
    parent: root,
    doc: latest.current.value,
    extensions: [
      library.history(),
      keymap.of([{ key: "Mod-Enter", run }, ...library.defaultKeymap, ...library.historyKeymap]),
      library.PostgreSQL.language,
      library.syntaxHighlighting(colours),
      library.bracketMatching(),
      library.placeholder(hint),
      EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of((update) => update.docChanged && latest.current.onInput?.(String(update.state.doc))),
      EditorView.theme({
        "&": { maxHeight: "320px", fontSize: "13px" },
        "&.cm-focused": { outline: "none" },
        ".cm-placeholder": { color: "var(--muted)" },
        ".cm-scroller": { overflow: "auto", fontFamily: "var(--mono)", lineHeight: "1.6" },
        "&.cm-editor .cm-content": { minHeight: "58px", padding: "8px 5px", caretColor: "var(--text)" },
      }),
    ],
  });
}

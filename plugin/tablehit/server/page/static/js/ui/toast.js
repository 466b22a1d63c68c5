// Brief word that something was done.
import { html } from "../../vendor/preact.js";
import { createStore } from "../store.js";

const SHOWN_MS = 5000;
const toasts = createStore([]);

export function toast(text) {
  const added = { text };
  toasts.set([...toasts.get(), added]);
  setTimeout(() => toasts.set(toasts.get().filter((each) => each !== added)), SHOWN_MS);
}

export const Toasts = () =>
  html`<div class="toasts" role="status">${toasts.use().map(({ text }) => html`<div class="toast">${text}</div>`)}</div>`;

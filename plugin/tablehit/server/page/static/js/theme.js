// Light or dark: the system's choice, until the reader makes one.
import { createStore } from "./store.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const current = () => localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");

export const theme = createStore();

function apply() {
  document.documentElement.dataset.theme = current();
  theme.set(current());
}

export function switchTheme() {
  localStorage.setItem("theme", current() === "dark" ? "light" : "dark");
  apply();
}

system.addEventListener("change", apply);
apply();

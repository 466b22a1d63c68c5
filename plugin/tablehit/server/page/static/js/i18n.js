// English and Chinese. The English text is the key, and each folder's zh.js holds its Chinese.
import { createStore } from "./store.js";

const chinese = new Map();

export const language = createStore(localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en"));

export function setLanguage(name) {
  localStorage.setItem("language", name);
  language.set(name);
}

export function addChinese(texts) {
  for (const [english, text] of Object.entries(texts)) chinese.set(english, text);
}

/**
 * Return a text in the page's language, with each {name} filled in and numbers grouped.
 * "{n} row|{n} rows" gives its first form when n is 1.
 */
export function t(english, values = {}) {
  const forms = ((language.get() === "zh" && chinese.get(english)) || english).split("|");
  const text = values.n === 1 ? forms[0] : forms.at(-1);
  return text.replace(/\{(\w+)\}/g, (_, name) => (typeof values[name] === "number" ? number(values[name]) : values[name]));
}

const locale = () => (language.get() === "zh" ? "zh-CN" : navigator.language.startsWith("en") ? navigator.language : "en");

export const number = (value) => value.toLocaleString(locale());

export const dateTime = (iso) => new Date(iso).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

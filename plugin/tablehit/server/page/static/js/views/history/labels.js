// How a record's outcome, user and cost are put in words.
import { html } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { Badge } from "../../ui/parts.js";

export const outcomes = () => ({
  answered: { text: t("Answered"), tone: "good", icon: "check" },
  failed: { text: t("No answer"), tone: "warn", icon: "warning" },
  not_needed: { text: t("Not about data"), icon: "info" },
  cancelled: { text: t("Stopped"), icon: "stop" },
});

export function Outcome({ status }) {
  const { text, ...look } = outcomes()[status];
  return html`<${Badge} ...${look}>${text}<//>`;
}

/** A user is whatever the host gave, so this takes the field that most likely names a person. */
export function userName(user) {
  if (user === null || typeof user !== "object") return String(user ?? "");
  const name = user.name ?? user.email ?? user.id;
  return name == null || typeof name === "object" ? JSON.stringify(user) : String(name);
}

export const seconds = (value) => t("{n} s", { n: Number(value.toFixed(value < 1 ? 2 : 1)) });

export const cost = (usage) =>
  `${seconds(usage.seconds)} · ${usage.model_calls ? t("{n} model call|{n} model calls", { n: usage.model_calls }) : t("no model call")}`;

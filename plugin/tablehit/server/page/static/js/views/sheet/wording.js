// What the view calls roles, types and units, and how it writes a sum.
import { t } from "../../i18n.js";

export const roleNames = () => ({
  data: t("Data"),
  total: t("Total"),
  subtotal: t("Subtotal"),
  result: t("Result"),
  of_which: t("Of which"),
  ratio: t("Ratio"),
  section: t("Heading"),
  title: t("Title"),
  footnote: t("Footnote"),
  hidden: t("Hidden"),
  header: t("Header"),
});

export const typeNames = () => ({
  text: t("Text"),
  integer: t("Whole number"),
  decimal: t("Decimal"),
  float: t("Approximate number"),
  date: t("Date"),
  timestamp: t("Date and time"),
  time: t("Time"),
  boolean: t("Yes or no"),
});

export const isNumber = (column) => ["integer", "decimal", "float"].includes(column?.type);

/** Return a column's unit and scale, such as "EUR thousands", or "" if it has neither. */
export function unitOf({ unit, scale }) {
  const scales = { 1: "", 1e3: t("thousands"), 1e6: t("millions"), 1e9: t("billions") };
  return [unit, scales[scale] ?? `×${grouped(String(scale))}`].filter(Boolean).join(" ");
}

/** Group the digits of a number that is given as text, so that none is lost. */
export const grouped = (figure) => figure.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

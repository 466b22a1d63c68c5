// Which of a sheet's tables a cell belongs to. They can lie above and beside each other.

/** Return the position among `sheet.tables` of the table that the cell at column `x` of a row is in, or -1. */
export function tableAt(sheet, row, x) {
  const own = sheet.tables.map((_, at) => at).filter((at) => row?.roles[at]);
  return own.find((at) => columnAt(sheet, at, x)) ?? own[0] ?? -1;
}

export const columnAt = (sheet, table, x) => sheet.tables[table]?.columns.find(({ letter }) => letter === sheet.letters[x]);

export const roleAt = (sheet, row, x) => row?.roles[tableAt(sheet, row, x)] ?? null;

/** Return the column that heads position `x`: that of `table`, or else of a table beside it. */
export const headingAt = (sheet, table, x) =>
  [table, ...sheet.tables.keys()].map((at) => columnAt(sheet, at, x)).find(Boolean);

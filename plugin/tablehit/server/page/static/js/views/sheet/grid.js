// The cells, of which only those in view exist. It draws at once, and again as their block arrives.
import "../../../vendor/grid.js";
import { html, useLayoutEffect, useRef } from "../../../vendor/preact.js";
import { t } from "../../i18n.js";
import { columnAt, headingAt, roleAt, tableAt } from "./places.js";
import { isNumber, roleNames, typeNames, unitOf } from "./wording.js";

const ROW_HEIGHT = 28;
const HEADER_ROWS = 2;

/** `selected` is {x, y}; the grid scrolls to it whenever it is a new object. `table` is the one whose columns head it. */
export function Grid({ source, selected, table, onSelect, onLoad }) {
  const element = useRef();
  const latest = useRef();
  latest.current = { source, selected, table };
  const draw = () => element.current?.draw();

  useLayoutEffect(() => {
    const grid = element.current;
    grid.setDataListener((...view) => slice(latest.current, ...view));
    const stopStyling = grid.addStyleListener(() => style(grid, latest.current));
    const resizing = new ResizeObserver(draw);
    resizing.observe(grid);
    return () => {
      stopStyling();
      resizing.disconnect();
    };
  }, []);
  useLayoutEffect(() => {
    source.onLoad = onLoad;
    element.current.resetAutoSize({ override: false });
  }, [source]);
  useLayoutEffect(() => void draw());
  useLayoutEffect(() => {
    const grid = element.current;
    if (selected) grid.draw().then(() => reveal(grid, selected, source.sheet.row_count));
  }, [selected]);

  function click({ target }) {
    const cell = element.current.getMeta(target.closest("td, th"));
    if (cell?.type === "column_header") onSelect({ x: cell.x, y: selected?.y ?? firstInView(element.current).y });
    else if (cell?.y !== undefined) onSelect({ x: cell.x ?? selected?.x ?? 0, y: cell.y });
  }

  function press(event) {
    const { letters, row_count: rows } = source.sheet;
    const page = rowsInView(element.current) - 1;
    const across = event.ctrlKey || event.metaKey ? Infinity : 0;
    const moves = {
      ArrowUp: [0, -1 - across],
      ArrowDown: [0, 1 + across],
      ArrowLeft: [-1 - across, 0],
      ArrowRight: [1 + across, 0],
      PageUp: [0, -page],
      PageDown: [0, page],
      Home: [-Infinity, -across],
      End: [Infinity, across],
    };
    if (!moves[event.key] || event.altKey || !rows) return;
    event.preventDefault();
    const [dx, dy] = selected ? moves[event.key] : [0, 0];
    const { x, y } = selected ?? firstInView(element.current);
    onSelect({ x: within(x + dx, letters.length), y: within(y + dy, rows) });
  }

  return html`<div class="sheet-grid" style=${{ "--content-height": `${(source.sheet.row_count + HEADER_ROWS + 1) * ROW_HEIGHT}px` }}>
    <regular-table
      ref=${element}
      role="region"
      aria-label=${t("The cells. Move with the arrow keys.")}
      tabindex="0"
      onClick=${click}
      onKeyDown=${press}
    />
  </div>`;
}

const within = (value, count) => Math.max(0, Math.min(value, count - 1));
const range = (start, stop) => Array.from({ length: Math.max(0, stop - start) }, (_, at) => start + at);
const rowsInView = (grid) => Math.max(1, Math.floor(grid.clientHeight / ROW_HEIGHT) - HEADER_ROWS);

function firstInView(grid) {
  const cell = grid.querySelector("tbody td");
  return cell ? grid.getMeta(cell) : { x: 0, y: 0 };
}

/** Return the part of the sheet that the grid asks for, in the grid's form. */
function slice({ source, table }, x0, y0, x1, y1) {
  const { sheet } = source;
  const [xs, ys] = [range(x0, Math.min(x1, sheet.letters.length)), range(y0, Math.min(y1, sheet.row_count))];
  const [roles, types] = [roleNames(), typeNames()];
  if (ys.length) source.show(x0, y0, x1, y1);
  return {
    num_rows: sheet.row_count,
    num_columns: sheet.letters.length,
    num_row_headers: 2,
    num_column_headers: HEADER_ROWS,
    row_height: ROW_HEIGHT,
    merge_headers: "none",
    data: xs.map((x) => ys.map((y) => source.cell(x, y) ?? "")),
    row_headers: ys.map((y) => {
      const row = source.row(y, x0);
      const role = roleAt(sheet, row, x0);
      return [row?.number ?? "…", role === "data" ? "" : (roles[role] ?? "")];
    }),
    column_headers: xs.map((x) => {
      const column = headingAt(sheet, table, x);
      const kind = column && [types[column.type], unitOf(column)].filter(Boolean).join(" · ");
      return [[sheet.letters[x], column?.name].filter(Boolean).join("  "), kind ?? ""];
    }),
  };
}

/** Mark each cell with what it is. Cells are used again as the grid scrolls, so every mark is set each time. */
function style(grid, { source, selected, table }) {
  const { sheet } = source;
  for (const cell of grid.querySelectorAll("thead th")) {
    const { x } = grid.getMeta(cell) ?? {};
    cell.scope = "col";
    cell.classList.toggle("number", x !== undefined && isNumber(headingAt(sheet, table, x)));
    cell.classList.toggle("current", x !== undefined && x === selected?.x);
  }
  for (const line of grid.querySelectorAll("tbody tr")) {
    for (const cell of line.children) {
      const { x, x0, y } = grid.getMeta(cell) ?? {};
      const row = source.row(y, x ?? x0);
      const column = x === undefined ? null : columnAt(sheet, tableAt(sheet, row, x), x);
      cell.dataset.role = roleAt(sheet, row, x ?? x0) ?? "";
      const isProse = ["title", "section", "footnote"].includes(cell.dataset.role);
      cell.classList.toggle("number", isNumber(column) && !isProse);
      cell.classList.toggle("spills", isProse && x !== undefined && !source.cell(x + 1, y));
      cell.classList.toggle("used", Boolean(row?.is_matched && column?.is_used));
      cell.classList.toggle("selected", x === selected?.x && y === selected?.y && x !== undefined);
      line.classList.toggle("matched", Boolean(row?.is_matched));
      line.classList.toggle("current", y === selected?.y);
    }
  }
}

/** Scroll as little as brings a cell into view. The scroll bar of a long sheet is not to scale, so go by shares of it. */
async function reveal(grid, { x, y }, rows) {
  const [first, shown] = [firstInView(grid), rowsInView(grid)];
  if (y <= first.y || y >= first.y + shown) {
    const isFar = Math.abs(y - first.y) > 2 * shown;
    const top = isFar ? y - 3 : y <= first.y ? y - 1 : y - shown + 2;
    const room = Math.max(1, rows - (grid.clientHeight / ROW_HEIGHT - HEADER_ROWS));
    grid.scrollTop = (top / room) * (grid.scrollHeight - grid.clientHeight);
  }
  for (let tries = 0; tries < 12; tries++) {
    await grid.draw();
    const cells = [...grid.querySelectorAll("tbody tr:first-child td")];
    const at = x - firstInView(grid).x;
    const [box, edge] = [cells[at]?.getBoundingClientRect(), grid.getBoundingClientRect().left + grid.clientWidth];
    const left = grid.querySelector("tbody th:last-of-type")?.getBoundingClientRect().right ?? 0;
    const by = box ? Math.min(box.left - left, Math.max(0, box.right - edge)) : at < 0 ? 60 * at : 60 * (at - cells.length + 2);
    const before = grid.scrollLeft;
    grid.scrollLeft += by;
    if (Math.abs(grid.scrollLeft - before) < 1) return;
  }
}

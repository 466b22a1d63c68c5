// The rows of one sheet, fetched in blocks as they come into view.
import { isAbort, post } from "../../api.js";
import { abortable } from "../../ui/states.js";

const ROWS = 200;
const COLUMNS = 50;
const MOST_BLOCKS = 60;
const AT_ONCE = 2;

/** Return the first window on a sheet, with its tables. */
export const fetchSheet = (request, signal) => post("v1/sheet", { ...request, limit: ROWS, columns: COLUMNS }, signal);

export class SheetSource {
  #blocks = new Map();
  #pending = new Set();
  #wanted = [];
  #connection = abortable();

  /** `sheet` is what `fetchSheet` gave for `request`. */
  constructor(request, sheet) {
    this.request = request;
    this.sheet = sheet;
    this.#blocks.set("0,0", sheet.rows);
  }

  onLoad = () => {};
  onError = () => {};

  /** Return the row at this offset, or nothing while it is on its way. */
  row(y, x = 0) {
    return this.#blocks.get(blockOf(x, y))?.[y % ROWS];
  }

  cell(x, y) {
    return this.row(y, x)?.cells[x % COLUMNS];
  }

  /** Fetch what is in view, and then the rows just beyond it. A block that was scrolled past is never asked for. */
  show(x0, y0, x1, y1) {
    const last = this.sheet.row_count - 1;
    const ys = [y0, y1, y1 + ROWS / 2, y0 - ROWS / 2].map((y) => Math.max(0, Math.min(y, last)));
    const xs = [x0, Math.max(x0, Math.min(x1, this.sheet.letters.length - 1))];
    this.#wanted = [...new Set(ys.flatMap((y) => xs.map((x) => blockOf(x, y))))];
    this.#fetchNext();
  }

  /** Return the offset of a row of the file, or of the next one that is shown. */
  async offsetOf(row) {
    const { offset } = await post("v1/sheet", { ...this.request, row, limit: 0, outline: false }, this.#connection.signal);
    return Math.min(offset, this.sheet.row_count - 1);
  }

  close() {
    this.#connection.abort();
  }

  #fetchNext() {
    for (const key of this.#wanted) {
      if (this.#pending.size < AT_ONCE && !this.#blocks.has(key) && !this.#pending.has(key)) this.#fetch(key);
    }
  }

  async #fetch(key) {
    const [x, y] = key.split(",").map(Number);
    const window = { offset: y * ROWS, limit: ROWS, first_column: x * COLUMNS, columns: COLUMNS, outline: false };
    this.#pending.add(key);
    try {
      this.#blocks.set(key, (await post("v1/sheet", { ...this.request, ...window }, this.#connection.signal)).rows);
    } catch (error) {
      return isAbort(error) || this.onError(error);
    } finally {
      this.#pending.delete(key);
    }
    for (const oldest of this.#blocks.keys()) {
      if (this.#blocks.size > MOST_BLOCKS && !this.#wanted.includes(oldest)) this.#blocks.delete(oldest);
    }
    this.onLoad();
    this.#fetchNext();
  }
}

const blockOf = (x, y) => `${Math.floor(x / COLUMNS)},${Math.floor(y / ROWS)}`;

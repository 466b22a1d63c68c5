// The turns of this tab's conversation. They last while other views are open, and until the page is reloaded.
import { isAbort, request } from "../../api.js";
import { chosenFiles } from "../../scope.js";
import { createStore } from "../../store.js";
import { abortable } from "../../ui/states.js";
import { askStreaming } from "./stream.js";

/**
 * A turn has a `question` or `sql`, and its `files`. While it runs it has `stop` and `stages`. Then it has `stopped`,
 * an `error`, or an `answer` with `view` and `results`. `edits` holds, by part, the {view, result} of edited SQL.
 */
export const turns = createStore([]);

let lastId = 0;

export function change(id, fields) {
  turns.set(turns.get().map((turn) => (turn.id === id ? { ...turn, ...fields } : turn)));
}

/** Start a turn, given {question} or {sql}. */
export function send(asked) {
  const turn = { id: ++lastId, ...asked, files: chosenFiles.get() };
  turns.set([...turns.get(), turn]);
  return run(turn);
}

/** Run a turn, or run it again in its place. */
export async function run({ id, question, sql, files }) {
  const { signal, abort } = abortable();
  let stages = [];
  turns.set(turns.get().map((turn) => (turn.id === id ? { id, question, sql, files, stages, edits: {}, stop: abort } : turn)));
  function onProgress(stage) {
    stages = [...(stages.at(-1)?.stage === stage.stage ? stages.slice(0, -1) : stages), stage];
    change(id, { stages });
  }
  try {
    if (sql) {
      const { view, result } = await runSql(sql, files, signal);
      change(id, { stop: null, view, results: [result] });
    } else {
      const answer = await askStreaming({ question, history: historyBefore(id), ...filesField(files) }, signal, onProgress);
      const results = answer.result && [answer.result, ...answer.parts.map((part) => part.result)];
      change(id, { stop: null, answer, error: answer.error, view: answer.view, results });
    }
  } catch (error) {
    change(id, isAbort(error) ? { stop: null, stopped: true } : { stop: null, error });
  }
}

export function startOver() {
  for (const turn of turns.get()) turn.stop?.();
  turns.set([]);
}

export async function runSql(sql, files, signal) {
  const response = await request("POST", "v1/sql", { params: { view: true }, body: { sql, ...filesField(files) }, signal });
  const result = await response.json();
  return { view: result.view, result };
}

/** Return the `files` of a request's body, which is left out for a whole collection. */
export const filesField = (files) => (files.length ? { files: files.map(({ id }) => id) } : {});

/** Return the earlier turns as chat messages, with the results of edited SQL, since a follow-up builds on those. */
function historyBefore(id) {
  return turns
    .get()
    .filter((turn) => turn.id < id && turn.view)
    .flatMap(({ question, sql, view, edits }) => {
      const shown = view.tables.every((_, at) => edits[at]) ? Object.values(edits) : [{ view }, ...Object.values(edits)];
      return [
        { role: "user", content: question ?? sql },
        { role: "assistant", content: shown.map((each) => each.view.text).join("\n\n") },
      ];
    });
}

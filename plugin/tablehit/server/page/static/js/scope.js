// The files that the next question is limited to. With none, it is asked of the whole collection.
import { post } from "./api.js";
import { createStore } from "./store.js";

/** Each is {id, name}. The id is a path under the server's root, or an upload's id. */
export const chosenFiles = createStore([]);

/** This tab's private uploads, in the same form. */
export const uploads = createStore([]);

export function choose(file) {
  chosenFiles.set([...chosenFiles.get().filter(({ id }) => id !== file.id), file]);
}

export function unchoose(file) {
  chosenFiles.set(chosenFiles.get().filter((each) => each !== file));
}

export function asForm(file) {
  const form = new FormData();
  form.append("file", file);
  return form;
}

/** Send a file that only this tab can use, and that the server keeps for a while. */
export async function upload(file) {
  const { id, name } = await post("v1/files", asForm(file));
  uploads.set([{ id, name }, ...uploads.get()]);
  return { id, name };
}

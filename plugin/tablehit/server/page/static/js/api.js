// The client of the HTTP API. Paths are relative, so that the page also works under a proxy's prefix.
import { t } from "./i18n.js";
import { go, queryString } from "./router.js";

// `tablehit ui` hands over its key in the address, from which it is taken at once.
if (location.hash.startsWith("#key=")) {
  setKey(decodeURIComponent(location.hash.slice("#key=".length)));
  go("ask", {}, { replace: true });
}

/** A failure, with the API's `code` and the HTTP `status`. */
export class ApiError extends Error {
  constructor(code, message, status = 0) {
    super(message);
    Object.assign(this, { code, status });
  }
}

export const isAbort = (error) => error?.name === "AbortError";

/** Keep the bearer key for as long as this tab is open. */
export function setKey(key) {
  sessionStorage.setItem("key", key);
}

/** Send a request, and return the response if it succeeded. `body` is a FormData, or anything that JSON can hold. */
export async function request(method, path, { params, body, signal, headers = {}, key = sessionStorage.getItem("key") } = {}) {
  if (key) headers = { ...headers, Authorization: `Bearer ${key}` };
  if (body !== undefined && !(body instanceof FormData)) {
    headers = { ...headers, "Content-Type": "application/json" };
    body = JSON.stringify(body);
  }
  const response = await fetch(path + queryString(params), { method, headers, body, signal }).catch(unreachable);
  if (response.ok) return response;
  const failure = (await response.json().catch(() => null))?.error;
  const message = failure?.message ?? t("The server answered with status {status}.", { status: response.status });
  throw new ApiError(failure?.code ?? "internal", message, response.status);
}

export function unreachable(error) {
  throw isAbort(error) ? error : new ApiError("unreachable", t("The server cannot be reached. Is it still running?"));
}

const json = (response) => (response.status === 204 ? null : response.json().catch(unreachable));

export const get = (path, params, signal) => request("GET", path, { params, signal }).then(json);
export const post = (path, body, signal) => request("POST", path, { body, signal }).then(json);
export const put = (path, body, signal) => request("PUT", path, { body, signal }).then(json);
export const remove = (path, params, signal) => request("DELETE", path, { params, signal }).then(json);

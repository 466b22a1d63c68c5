// Asks a question, and follows its stages as server-sent events.
import { ApiError, request, unreachable } from "../../api.js";

/** Return the answer. `onProgress` gets each stage as it starts. Aborting `signal` stops the work on the server. */
export async function askStreaming(body, signal, onProgress) {
  const response = await request("POST", "v1/ask/stream", { body, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await reader.read().catch(unreachable);
    if (done) unreachable();
    const events = (rest + value).split("\n\n");
    rest = events.pop();
    for (const event of events) {
      const [, name, text] = event.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      const data = name && JSON.parse(text);
      if (name === "answer") return data;
      if (name === "error") throw new ApiError(data.error.code, data.error.message);
      if (name === "progress") onProgress(data);
    }
  }
}

// Calls the gateway, and shows what went wrong.

import { byId } from "./dom.js";
import { text } from "./texts.js";

const TYPING_PAUSE_MS = 250;

export async function send(path, fields = {}, signal = undefined) {
  const body = new FormData();
  const all = { ...fields, api_key: byId("key").value, memory: byId("memory").value.trim() };
  for (const [name, value] of Object.entries(all)) body.append(name, value);
  // A form turns each line break into two characters, which would shift offsets.
  const request = fields.file
    ? { body }
    : { body: JSON.stringify(all), headers: { "Content-Type": "application/json" } };
  const reply = await fetch(path, { method: "POST", signal, ...request }).catch((error) => {
    throw signal?.aborted ? error : new Error(text("unreachable"));
  });
  if (!reply.ok) throw new Error((await reply.json()).error);
  return reply;
}

export const ask = async (...request) => (await send(...request)).json();

// Runs `work` with a signal that aborts it when it is run again, so that no old reply is shown.
export function latest(work) {
  let running = new AbortController();
  return async () => {
    running.abort();
    const { signal } = (running = new AbortController());
    try {
      byId("error").hidden = true;
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      byId("error").textContent = error.message;
      byId("error").hidden = false;
    }
  };
}

export function whenTyped(field, work) {
  let timer;
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(work, TYPING_PAUSE_MS);
  });
}

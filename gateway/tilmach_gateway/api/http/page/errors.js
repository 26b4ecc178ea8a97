// Words what went wrong in the interface's language, and shows it beside its cause.

import { byId, html } from "./dom.js";
import { hasText, say } from "./texts.js";

// Whatever call meets these, their cause is in one of the page's own fields.
const FIELDS = { key_missing: "key", key_wrong: "key", memory_name: "memory", memory_forbidden: "memory" };
const KINDS = { 400: "invalid", 403: "forbidden", 404: "not_found", 413: "too_large", 429: "busy", 502: "unavailable", 503: "unavailable", 504: "deadline" };

const shown = new WeakMap();
let count = 0;

export class Failure extends Error {
  constructor(reason, values = {}, { status = 0, detail = "" } = {}) {
    super(detail || reason);
    Object.assign(this, { reason, values, status, detail });
  }
}

// Whether the same call may work a little later.
export const isPassing = (error) => error.reason === "unreachable" || [429, 502, 503].includes(error.status);

export function errorWords(error) {
  const isKnown = hasText(`error.${error.reason}`);
  const values = error.values ?? {};
  const sentence = isKnown ? say(`error.${error.reason}`, values) : say(`failed.${KINDS[error.status] ?? "internal"}`);
  const detail = isKnown ? values.detail : error instanceof Failure ? error.detail : error.message;
  return html("span", {}, sentence, detail && [" ", html("bdi", { class: "detail", lang: "en" }, detail)]);
}

export function clearError(anchor) {
  shown.get(anchor)?.remove();
  if (!shown.delete(anchor)) return;
  anchor.removeAttribute("aria-invalid");
  anchor.removeAttribute("aria-describedby");
}

export function showError(anchor, error) {
  if (!(error instanceof Failure)) reportError(error);
  const field = Object.hasOwn(FIELDS, error.reason) ? byId(FIELDS[error.reason]) : null;
  const place = field?.closest("[hidden]") === null ? field : anchor;
  const message = html("p", { class: "error", role: "alert", id: `error-${++count}` }, errorWords(error));
  clearError(place);
  shown.set(place, message);
  place.after(message);
  place.setAttribute("aria-describedby", message.id);
  if (place.matches("input, textarea") && !isPassing(error)) place.setAttribute("aria-invalid", true);
  if (place !== anchor) message.scrollIntoView({ block: "nearest" });
}

// Returns whether the work succeeded.
export async function attempt(anchor, work, signal = undefined) {
  clearError(anchor);
  try {
    await work();
    return true;
  } catch (error) {
    if (!signal?.aborted) showError(anchor, error);
    return false;
  }
}

// Runs `work` with a signal that aborts it when it is run again, so that no old reply is shown.
export function latest(anchor, work) {
  let running = new AbortController();
  return (...given) => {
    running.abort();
    running = new AbortController();
    const { signal } = running;
    return attempt(anchor, () => work(signal, ...given), signal);
  };
}

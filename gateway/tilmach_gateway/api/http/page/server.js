// Calls the gateway with the page's key and memory.

import { Failure } from "./errors.js";

// Set by choices.js.
export const caller = { key: "", memory: "" };

function headers() {
  if (!caller.key) return {};
  // A header holds bytes, and no control characters.
  const bytes = new TextEncoder().encode(caller.key.replace(/\p{Cc}/gu, "?"));
  return { Authorization: `Bearer ${String.fromCharCode(...bytes)}` };
}

function request(path, fields, method) {
  if (["GET", "DELETE"].includes(method)) {
    return [`${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(fields)}`, { headers: headers() }];
  }
  // A form turns each line break into two characters, which would shift offsets.
  if (!fields.file) {
    return [path, { body: JSON.stringify(fields), headers: { ...headers(), "Content-Type": "application/json" } }];
  }
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return [path, { body, headers: headers() }];
}

export const failureOf = (body, status) => new Failure(body.reason, body.values, { status, detail: body.error });

// For a call that got no reply, or only part of one.
export function brokenOff(error) {
  throw error.name === "AbortError" ? error : new Failure("unreachable");
}

export async function send(path, fields = {}, { method = "POST", signal } = {}) {
  const given = Object.entries({ memory: caller.memory, ...fields }).filter(([, value]) => value !== undefined);
  const [url, options] = request(path, Object.fromEntries(given), method);
  const reply = await fetch(url, { method, signal, ...options }).catch(brokenOff);
  if (reply.ok) return reply;
  // A proxy's error is a page of its own.
  const body = await reply.json().catch(() => null);
  throw failureOf(typeof body?.error === "string" ? body : { error: `HTTP ${reply.status}` }, reply.status);
}

export async function ask(path, fields = {}, options = {}) {
  const body = await (await send(path, fields, options)).json().catch(brokenOff);
  options.signal?.throwIfAborted();
  return body;
}

// Words warnings, notices and a file's summary in the interface's language.

import { html, note } from "./dom.js";
import { hasText, live, number, say, text } from "./texts.js";

const plainKind = (kind = "") => kind.replace(/^(WARNING|NOTICE)_KIND_/, "").toLowerCase();
const english = (message) => html("bdi", { lang: "en" }, message);
const named = (group, name) => (hasText(`${group}.${name}`) ? text(`${group}.${name}`) : name);

export const systemName = (name) => named("system", name);

// Offsets count code points, and a string's indexes do not.
export function warningLine({ kind, start, end, message }, source) {
  const words = [...source].slice(start, end).join("");
  const name = `warning.${plainKind(kind)}`;
  return html("p", { class: "warning" }, hasText(name) ? say(name, { words }) : english(message));
}

export function noticeLine({ kind, message }) {
  const name = `notice.${plainKind(kind)}`;
  return note(hasText(name) ? say(name) : english(message));
}

export function missingLine(services) {
  return services.length > 0 && html("p", { class: "warning" }, say("warning.missingServices", { services: services.join(", ") }));
}

function byReason(name, counts, kind) {
  const entries = Object.entries(counts);
  const reasons = live(() => entries.map(([reason, count]) => `${named("left", reason)} (${number(count)})`).join(" · "));
  return entries.length > 0 && html("p", { class: kind }, say(name, { reasons }));
}

export function summaryLines({ fromMemory, byMachine, kept, skipped }) {
  return [
    note(say("summary.translated", { fromMemory, byMachine })),
    byReason("summary.kept", kept, "note"),
    byReason("summary.skipped", skipped, "warning"),
  ];
}

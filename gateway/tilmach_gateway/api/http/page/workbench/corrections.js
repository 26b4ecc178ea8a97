// The Corrections tab: the memory's corrections, to search, edit, withdraw and export.

import { html, inLanguage, note, save, show } from "../dom.js";
import { attempt } from "../errors.js";
import { ask, send } from "../server.js";
import { say } from "../texts.js";
import { Field } from "./field.js";
import { editableLine, handlersOf, listing, PAGE_SIZE } from "./listing.js";
import { marked, occurrences } from "./marks.js";
import { button, sourceAttributes, time } from "./shared.js";

// `place` is the memory and the languages that it was listed for.
function correctionLine(first, place, searched) {
  let correction = first;
  const side = (text, attributes) => html("div", attributes, marked(text, correction.tags, occurrences(text, searched)));

  function cells() {
    const { source, target, changed, stored } = correction;
    const context = stored.context && note(say("workbench.context", { name: stored.context }));
    const origin = stored.origin && note(html("bdi", {}, stored.origin));
    const unchecked = stored.unchecked && html("span", { class: "badge warn", "data-text": "corrections.unchecked" });
    return [[side(source, sourceAttributes(place.source, source)), context], side(target, inLanguage(place.target)), [note(time(changed)), origin, unchecked]];
  }

  function editors() {
    const field = new Field(place.target, correction.tags, { "data-label": "glossary.translation" });
    field.set(correction.target);
    const store = async () => (correction = await ask("page/memory/edit", { ...place, ...correction.stored, s: field.value }));
    return { contents: cells().with(1, field.element), fields: [field.area], save: store };
  }

  return editableLine({
    cells,
    editors,
    remove: () => ask(`corrections/${correction.id}`, { memory: place.memory }, { method: "DELETE" }),
    restore: async () => (correction = await ask("page/memory/restore", { ...place, ...correction.stored })),
    words: { remove: "corrections.withdraw", removed: "corrections.withdrawn" },
  });
}

export function start(section, { choices }) {
  async function fetchPage(search, token, signal) {
    const place = { source: choices.source, target: choices.target, memory: choices.memory };
    const page = await ask("page/memory/corrections", { ...place, search, page_size: PAGE_SIZE, page_token: token }, { signal });
    return { ...page, lines: page.corrections.map((correction) => correctionLine(correction, place, search)) };
  }

  const columns = ["corrections.source", "glossary.translation", "corrections.changed"].map((name) => say(name));
  const list = listing({ name: "corrections", columns: [...columns, html("span", { class: "unseen", "data-text": "listing.actions" })], fetchPage });
  const exportAll = async () => save(await (await send("corrections.tmx", {}, { method: "GET" })).blob(), `${choices.memory || "corrections"}.tmx`);
  const bar = html("div", { class: "wb-list-bar" }, list.search, button("corrections.export", () => attempt(bar, exportAll)));
  show(section, note(say("corrections.about")), bar, list.elements);
  return handlersOf(list);
}

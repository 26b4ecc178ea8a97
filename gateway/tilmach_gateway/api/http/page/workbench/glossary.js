// The Glossary tab: the terms that the server keeps for the memory and the language pair.

import { html, inLanguage, note, save, show } from "../dom.js";
import { attempt } from "../errors.js";
import { ask, send } from "../server.js";
import { say } from "../texts.js";
import { summaryLines } from "../warnings.js";
import { editableLine, handlersOf, listing, PAGE_SIZE } from "./listing.js";
import { marked, occurrences } from "./marks.js";
import { button, form, labelled, sourceAttributes } from "./shared.js";

const FILES = ".csv,.tsv,.tab,.txt,.xlsx,.tbx";

// `place` is the memory and the languages that it was listed for.
function termLine(first, place, searched, reportStored) {
  let term = first;
  const side = (text, attributes) => html("div", attributes, marked(text, [], occurrences(text, searched)));

  function editors() {
    const source = html("input", { value: term.source, "data-label": "glossary.term", ...sourceAttributes(place.source, term.source) });
    const target = html("input", { value: term.target, "data-label": "glossary.translation", ...inLanguage(place.target) });
    async function store() {
      term = await ask("glossary", { ...place, q: source.value, s: target.value, replaces: term.source });
      if (term.previousTarget) reportStored(term); // it took the place of another entry
    }
    return { contents: [source, target], fields: [source, target], save: store };
  }

  return editableLine({
    cells: () => [side(term.source, sourceAttributes(place.source, term.source)), side(term.target, inLanguage(place.target))],
    editors,
    remove: () => ask("glossary", { ...place, q: term.source }, { method: "DELETE" }),
    restore: () => ask("glossary", { ...place, q: term.source, s: term.target }),
    words: { remove: "workbench.delete", removed: "glossary.deleted" },
  });
}

export function start(section, { choices }) {
  const place = () => ({ source: choices.source, target: choices.target, memory: choices.memory });
  const report = html("div", { role: "status" });
  const [source, target] = [0, 1].map(() => html("input", { required: true, dir: "auto", autocomplete: "off" }));
  const picker = html("input", { type: "file", class: "unseen", accept: FILES, change: () => attempt(bar, importFile) });

  function reportStored({ source: term, target: translation, previousTarget: previous }) {
    show(report, note(say(previous ? "glossary.replaced" : "glossary.added", { term, translation, previous })));
    list.refresh();
  }

  async function add() {
    const stored = await ask("glossary", { ...place(), q: source.value, s: target.value });
    source.value = target.value = list.search.value = "";
    source.focus();
    reportStored(stored);
  }

  async function importFile() {
    const [file] = picker.files;
    picker.value = "";
    show(report);
    const { imported, replaced, leftOut } = await ask("glossary/import", { ...place(), file });
    show(report, note(say("glossary.imported", { imported, replaced })), summaryLines({ kept: {}, skipped: leftOut }).slice(1));
    list.refresh();
  }

  async function exportAll() {
    const table = await (await send("glossary.csv", place(), { method: "GET" })).blob();
    save(table, `${choices.memory || "glossary"}.${choices.source}-${choices.target}.csv`);
  }

  async function fetchPage(search, token, signal) {
    const listed = place();
    [source.lang, target.lang] = [listed.source, listed.target];
    const page = await ask("glossary", { ...listed, search, page_size: PAGE_SIZE, page_token: token }, { method: "GET", signal });
    return { ...page, lines: page.terms.map((term) => termLine(term, listed, search, reportStored)) };
  }

  const columns = [say("glossary.term"), say("glossary.translation"), html("span", { class: "unseen", "data-text": "listing.actions" })];
  const list = listing({ name: "glossary", columns, fetchPage });
  const addButton = html("button", { class: "primary", "data-text": "glossary.add" });
  const adding = form({ class: "wb-new-term card" }, () => attempt(adding, add), labelled("glossary.term", source), labelled("glossary.translation", target), addButton);
  const importing = html("label", { class: "wb-file-button" }, html("span", { "data-text": "glossary.import" }), picker);
  const bar = html("div", { class: "wb-list-bar" }, list.search, importing, button("glossary.export", () => attempt(bar, exportAll)));
  show(section, note(say("glossary.about")), adding, bar, report, list.elements);
  return handlersOf(list);
}

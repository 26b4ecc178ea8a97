// The side panel: the row's near matches and terms, and a search of the memory.

import { differences } from "../differences.js";
import { html, inLanguage, note, show, whenTyped } from "../dom.js";
import { attempt, latest } from "../errors.js";
import { ask } from "../server.js";
import { percent, say } from "../texts.js";
import { marked, range, withoutTags } from "./marks.js";
import { button, form, isComposing, labelled, sourceAttributes } from "./shared.js";

const originOf = ({ isCorrection, origin }) => [say(`workbench.origin.${isCorrection ? "correction" : "memory"}`), origin && [" · ", html("bdi", {}, origin)]];

function section(name, ...children) {
  return html("section", { "data-label": name }, html("h3", { "data-text": name }), children);
}

export class Panel {
  #session;
  #hooks;
  #view = null;
  #matches = [];
  #matchList = html("div");
  #termList = html("div");
  #hitList = html("div", { "aria-live": "polite" });
  #query = html("input", { type: "search", dir: "auto", maxlength: 1000, "data-label": "workbench.searchMemory", "data-placeholder": "workbench.searchMemoryHint" });
  #termFields;
  #termForm;
  #fetchAids = latest(this.#matchList, (signal) => this.#showAids(signal));
  #fetchHits = latest(this.#query, (signal) => this.#showHits(signal));

  // The hooks are selection() and termAdded().
  constructor(session, hooks) {
    [this.#session, this.#hooks] = [session, hooks];
    const { source, target } = session.header;
    this.#termFields = [source, target].map((language) => html("input", { required: true, autocomplete: "off", ...inLanguage(language) }));
    this.#termForm = form(
      { class: "wb-term-form", hidden: true },
      () => this.#addTerm(),
      labelled("glossary.term", this.#termFields[0]),
      labelled("glossary.translation", this.#termFields[1]),
      html("div", { class: "row" }, html("button", { class: "primary", "data-text": "glossary.add" }), button("workbench.cancel", () => this.#closeTermForm())),
    );
    const keepSelection = (event) => event.preventDefault();
    this.element = html(
      "details",
      { class: "wb-panel", open: true, keydown: (event) => event.key === "Escape" && !isComposing(event) && this.#escape(event.target) },
      html("summary", { "data-text": "workbench.aids" }),
      section("workbench.matches", this.#matchList),
      section("workbench.terms", this.#termList, button("workbench.do.addTerm", () => this.proposeTerm(hooks.selection()), { class: "quiet", mousedown: keepSelection }), this.#termForm),
      section("workbench.concordance", form({}, () => this.#fetchHits(), this.#query), this.#hitList),
    );
    whenTyped(this.#query, () => this.#fetchHits());
    this.follow(null);
  }

  follow(view) {
    if (this.#view && this.#view !== view) this.#markTerms([]);
    [this.#view, this.#matches] = [view, []];
    for (const list of [this.#matchList, this.#termList]) show(list, note(say(view ? "workbench.looking" : "workbench.chooseRow")));
    this.refresh();
  }

  refresh() {
    this.#fetchAids();
  }

  insertMatch(index) {
    if (this.#matches[index]) this.#view.field.replace(this.#matches[index].target);
  }

  search({ source, target }) {
    this.element.open = true;
    this.#query.value = target || source || this.#query.value;
    this.#query.focus();
    this.#query.select();
    this.#fetchHits();
  }

  proposeTerm({ source, target }) {
    this.element.open = true;
    this.#termForm.hidden = false;
    [this.#termFields[0].value, this.#termFields[1].value] = [source, target];
    this.#termFields[source ? 1 : 0].focus();
  }

  #escape(focused) {
    if (focused === this.#query) {
      this.#query.value = "";
      this.#fetchHits();
    }
    this.#closeTermForm();
  }

  #closeTermForm() {
    this.#termForm.hidden = true;
    this.#view?.field.area.focus();
  }

  #pair() {
    const { source, target, memory } = this.#session.header;
    return { source, target, memory };
  }

  async #addTerm() {
    const [q, s] = this.#termFields.map((field) => field.value);
    if (!(await attempt(this.#termForm.lastChild, () => ask("glossary", { ...this.#pair(), q, s })))) return;
    this.#closeTermForm();
    this.#hooks.termAdded();
    this.refresh();
  }

  #markTerms(terms) {
    this.#view.terms = terms;
    this.#view.update();
  }

  async #showAids(signal) {
    if (!this.#view) return;
    const { matches, terms } = await this.#session.ask("aids", { row: this.#view.number }, { signal });
    this.#matches = matches;
    this.#markTerms(terms);
    show(this.#matchList, matches.length > 0 ? matches.map((match, index) => this.#match(match, index)) : note(say("workbench.noMatches")));
    show(this.#termList, terms.length > 0 ? terms.map((term) => this.#term(term)) : note(say("workbench.noTerms")));
  }

  #match(match, index) {
    const { source, target } = this.#session.header;
    const { text, tags } = this.#view.row.source;
    const badge = html("span", { class: `badge ${match.percent === 100 ? "good" : "warn"}` }, percent(match.percent / 100));
    return html(
      "div",
      { class: "wb-entry" },
      html("p", { class: "wb-entry-head" }, badge, html("span", { class: "note" }, originOf(match)), button("workbench.insert", () => this.insertMatch(index), { class: "quiet" })),
      html("p", sourceAttributes(source, match.source), differences(match.source, withoutTags(text, tags))),
      html("p", { class: "wb-entry-target", ...inLanguage(target) }, match.target),
    );
  }

  #term({ start, end, target }) {
    const [{ header }, { text }] = [this.#session, this.#view.row.source];
    const words = [...text].slice(start, end).join("");
    const insert = html("button", { type: "button", "data-title": "workbench.insert", click: () => this.#view.field.insert(target), ...inLanguage(header.target) }, target);
    return html("p", { class: "wb-found-term" }, html("bdi", { lang: header.source }, words), insert);
  }

  async #showHits(signal) {
    const q = this.#query.value.trim();
    if (!q) return show(this.#hitList);
    const { lines, hasMore, hasCorrections } = await ask("page/memory/search", { ...this.#pair(), q }, { signal });
    const { source, target } = this.#session.header;
    const withHits = (text, spans) => marked(text, [], spans.map((span) => range(text, ...span, "wb-hit")));
    const hit = (line) =>
      html(
        "div",
        { class: "wb-entry" },
        html("p", sourceAttributes(source, line.source), withHits(line.source, line.inSource)),
        html("p", { class: "wb-entry-target", ...inLanguage(target) }, withHits(line.target, line.inTarget)),
        note(originOf(line)),
      );
    const count = note(say(hasMore ? "workbench.firstHits" : "workbench.hits", { count: lines.length }));
    const warning = !hasCorrections && html("p", { class: "warning" }, say("workbench.hitsWithoutCorrections"));
    return show(this.#hitList, count, warning, html("div", { "aria-live": "off" }, lines.map(hit)));
  }
}

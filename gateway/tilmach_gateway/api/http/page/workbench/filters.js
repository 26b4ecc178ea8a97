// Chooses the rows to show.

import { html, whenTyped } from "../dom.js";
import { number } from "../texts.js";
import { isDegraded } from "./machine.js";
import { withoutTags } from "./marks.js";
import { caseless } from "./shared.js";

// What is a good score differs between languages and models, so a row is compared with its document.
const WEAKEST_SHARE = 0.2;

function lowestSoundQuality(session) {
  const scored = session.rows.filter(({ target }) => target.origin === "machine" && target.quality !== undefined);
  const scores = Float32Array.from(scored, (row) => row.target.quality).sort();
  return scores[Math.floor(scores.length * WEAKEST_SHARE)] - 0.01;
}

// Each gives the test that a row must pass.
const FILTERS = {
  all: () => () => true,
  unconfirmed: (session) => (row) => !session.isFinished(row),
  doubtful(session) {
    const lowest = lowestSoundQuality(session);
    return (row) => {
      const { warnings, problems, quality } = row.target;
      const origin = session.origin(row);
      const isMisread = row.source.original?.doubtful && !session.isFinished(row);
      return Boolean(warnings || problems || isMisread) || isDegraded(row) || origin === "draft" || (origin === "machine" && quality < lowest);
    };
  },
  broken: (session) => (row) => session.origin(row) !== "none" && session.needsFixing(row),
};

export class Filters {
  chosen = "all";
  #session;
  #changed;
  #buttons = new Map();
  #search = html("input", { type: "search", dir: "auto", "data-label": "workbench.find", "data-placeholder": "workbench.find" });

  constructor(session, changed) {
    [this.#session, this.#changed] = [session, changed];
    for (const name of Object.keys(FILTERS)) {
      const label = html("span", { "data-text": `workbench.filter.${name}` });
      const title = name === "doubtful" ? "workbench.doubtfulMeans" : undefined;
      this.#buttons.set(name, html("button", { type: "button", "data-title": title, click: () => this.choose(name) }, label, " ", html("small")));
    }
    const group = html("div", { class: "wb-filters", role: "group", "data-label": "workbench.filters" }, [...this.#buttons.values()]);
    this.elements = [this.#search, group];
    whenTyped(this.#search, changed, 150);
  }

  get searched() {
    return this.#search.value.trim();
  }

  get isNarrowed() {
    return this.chosen !== "all" || this.searched !== "";
  }

  focus() {
    this.#buttons.get(this.chosen).focus();
  }

  choose(name, searched = this.#search.value) {
    [this.chosen, this.#search.value] = [name, searched];
    this.count();
    this.#changed();
  }

  count() {
    for (const [name, button] of this.#buttons) {
      const count = this.#session.rows.filter(FILTERS[name](this.#session)).length;
      button.lastChild.textContent = number(count);
      button.setAttribute("aria-pressed", name === this.chosen);
      button.hidden = name === "broken" && count === 0 && name !== this.chosen;
    }
  }

  // A search for a number also finds the row with that number.
  numbers() {
    const wanted = caseless(this.searched);
    const has = (text, row) => caseless(withoutTags(text, row.source.tags)).includes(wanted);
    const isFound = (row) => has(row.source.text, row) || has(this.#session.text(row), row) || String(row.number) === wanted;
    const rows = this.#session.rows.filter(FILTERS[this.chosen](this.#session));
    return (wanted ? rows.filter(isFound) : rows).map((row) => row.number);
  }
}

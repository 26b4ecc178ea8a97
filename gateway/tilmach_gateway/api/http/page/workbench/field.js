// The field of a translation. It is a plain textarea, so that input methods, undo and bidirectional
// text are the browser's own. A copy of its text lies behind it, to colour the tags and show the offer.

import { html, inLanguage, show } from "../dom.js";
import { marked, placeholdersIn, tagsIn } from "./marks.js";

const LONGEST = 100_000;
const NUMBERING = /(?<=%)\d+\$/g; // of %3$d
const LIKE_PLACEHOLDER = /[%$][-+#'(.*@$\w]+|\{[^{}]*\}|\[X\d+X\]/g;

export class Field {
  isComposing = false;
  #tags;
  #behind = html("div", { class: "wb-behind", "aria-hidden": true });
  #offer = { ghost: "", replaced: null };
  #ranges = [];
  #caret = 0;

  constructor(language, tags, attributes) {
    this.#tags = tags ?? [];
    this.area = html("textarea", { rows: 1, maxlength: LONGEST, autocomplete: "off", autocapitalize: "off", ...attributes });
    this.element = html("div", { class: "wb-field", ...inLanguage(language) }, this.#behind, this.area);
    this.area.addEventListener("compositionstart", () => (this.isComposing = true));
    this.area.addEventListener("compositionend", () => (this.isComposing = false));
    this.area.addEventListener("beforeinput", (event) => this.#takeWholeTags(event));
    this.area.addEventListener("input", () => this.showOffer());
  }

  get value() {
    return this.area.value;
  }

  get selected() {
    return this.value.slice(this.area.selectionStart, this.area.selectionEnd);
  }

  set(text, ranges = []) {
    // A textarea turns every line break into a line feed.
    if (!this.isComposing && text.replace(/\r\n?/g, "\n") !== this.value) {
      const ends = [this.area.selectionStart, this.area.selectionEnd].map((place) => (place === this.value.length ? text.length : place));
      this.area.value = text;
      if (document.activeElement === this.area) this.area.setSelectionRange(...ends);
      this.#offer = { ghost: "", replaced: null };
    }
    this.#ranges = ranges;
    this.#paint();
  }

  // `ghost` follows the text. `replaced` is where the text begins that the offer would replace.
  showOffer({ ghost = "", replaced = null } = {}) {
    this.#offer = { ghost, replaced };
    this.#paint();
  }

  // As if it were typed, so that it can be undone.
  insert(text, start = this.area.selectionStart, end = this.area.selectionEnd) {
    this.area.focus();
    this.area.setSelectionRange(start, end);
    if ((!text && start === end) || document.execCommand(text ? "insertText" : "delete", false, text)) return;
    this.area.setRangeText(text, start, end, "end");
    this.area.dispatchEvent(new InputEvent("input", { bubbles: true }));
  }

  replace(text) {
    this.insert(text, 0, this.value.length);
  }

  // The source's tags and placeholders that the translation lacks, in the source's order.
  missing(source) {
    const wanted = [...tagsIn(source.text, this.#tags), ...placeholdersIn(source.text, source.placeholders)];
    let rest = source.text.match(NUMBERING) ? this.value : this.value.replace(NUMBERING, "");
    return wanted.sort((a, b) => a.start - b.start).filter(({ token }) => {
      const isThere = rest.includes(token);
      rest = rest.replace(token, " ");
      return !isThere;
    });
  }

  // Only the server can tell, but it takes placeholders that are the source's, in the source's order.
  mayBeRefused(source) {
    const placeholders = (text) => (text.match(LIKE_PLACEHOLDER) ?? []).join(" ");
    return placeholders(this.value) !== placeholders(source.text) || this.missing(source).some(({ tag }) => !tag);
  }

  // With words selected, the first pair that is missing goes around them.
  insertMissing(source) {
    const missing = this.missing(source);
    const isLacking = (token) => missing.some((each) => each.token === token);
    const pair = missing.find(({ tag }) => tag?.tokens.length === 2 && tag.tokens.every(isLacking))?.tag;
    if (pair && this.selected) this.insert(pair.tokens[0] + this.selected + pair.tokens[1]);
    else if (missing.length > 0) this.insert(missing[0].token, this.area.selectionEnd);
  }

  // The caret steps over a tag as over one character.
  keepCaretOutsideTags() {
    const { selectionStart: start, selectionEnd: end } = this.area;
    const tag = start === end && !this.isComposing && this.#tagAround(start);
    const place = tag ? (start < this.#caret ? tag.start : tag.end) : start;
    if (tag) this.area.setSelectionRange(place, place);
    this.#caret = place;
  }

  #tagAround(place) {
    return tagsIn(this.value, this.#tags).find(({ start, end }) => start < place && place < end);
  }

  #takeWholeTags({ inputType, isComposing }) {
    if (isComposing || inputType.startsWith("history")) return;
    this.keepCaretOutsideTags();
    const { selectionStart: start, selectionEnd: end } = this.area;
    const isCaret = start === end;
    const first = this.#tagAround(isCaret && /^delete.*Backward$/.test(inputType) ? start - 1 : start);
    const last = this.#tagAround(isCaret && /^delete.*Forward$/.test(inputType) ? end + 1 : end);
    if (first || last) this.area.setSelectionRange(first?.start ?? start, last?.end ?? end);
  }

  #paint() {
    const { ghost, replaced } = this.#offer;
    const ranges = replaced === null ? this.#ranges : [...this.#ranges, { start: replaced, end: this.value.length, kind: "wb-replaced" }];
    const fitting = ranges.filter(({ end }) => end <= this.value.length);
    show(this.#behind, marked(this.value, this.#tags, fitting), ghost && [html("wbr"), html("span", { class: "wb-ghost" }, ghost)]);
  }
}

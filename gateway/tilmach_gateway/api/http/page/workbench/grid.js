// The list of rows. Of a long document, only the blocks of rows that are near the screen exist.

import { html, show } from "../dom.js";

const BLOCK_ROWS = 15;
const ALL_SHOWN_UP_TO = 120; // rows, so that the browser's own search works in a short document
const USUAL_ROW_PIXELS = 72;

export class Grid {
  numbers = []; // of the rows that the filter lets through
  views = new Map(); // by number
  pinned = null; // the number of a row that stays, since it has the caret
  #makeView;
  #body = html("div", { role: "none" });
  #blocks = [];
  #places = new Map(); // of each number among `numbers`
  #observer;

  constructor(makeView, head, moved) {
    this.#makeView = makeView;
    this.element = html("div", { class: "wb-grid", role: "table", "data-label": "workbench.rows" }, head, this.#body);
    const seen = (entries) => {
      const page = document.documentElement;
      const wasAtEnd = scrollY > 0 && scrollY + page.clientHeight >= page.scrollHeight - 1;
      for (const { target, isIntersecting } of entries) isIntersecting ? this.#fill(target) : this.#empty(target);
      // Rows may be taller than was guessed, and a jump to the end should still reach it.
      if (wasAtEnd) scrollTo(scrollX, page.scrollHeight);
      moved();
    };
    this.#observer = new IntersectionObserver(seen, { rootMargin: "600px 0px" });
  }

  setRows(numbers) {
    this.close();
    this.views.clear();
    this.numbers = numbers;
    this.#places = new Map(numbers.map((number, place) => [number, place]));
    this.#blocks = Array.from({ length: Math.ceil(numbers.length / BLOCK_ROWS) }, (_, index) => {
      const block = html("div", { role: "rowgroup", "data-start": index * BLOCK_ROWS });
      block.style.height = `${this.#numbersOf(block).length * USUAL_ROW_PIXELS}px`;
      return block;
    });
    this.element.setAttribute("aria-rowcount", numbers.length + 1);
    show(this.#body, this.#blocks);
    for (const block of this.#blocks) numbers.length > ALL_SHOWN_UP_TO ? this.#observer.observe(block) : this.#fill(block);
    if (numbers.length > 0) this.#fill(this.#blocks[0]);
  }

  close() {
    this.#observer.disconnect();
  }

  // Undefined if the filter leaves the row out.
  view(number) {
    if (this.#places.has(number)) this.#fill(this.#blocks[Math.floor(this.#places.get(number) / BLOCK_ROWS)]);
    return this.views.get(number);
  }

  viewOf(node) {
    const element = node instanceof Element ? node : node?.parentElement;
    return this.views.get(Number(element?.closest(".wb-row")?.dataset.number));
  }

  before(number) {
    return this.numbers[this.#places.get(number) - 1];
  }

  after(number, count = Infinity) {
    const start = (this.#places.get(number) ?? Infinity) + 1;
    return this.numbers.slice(start, start + count);
  }

  inSight() {
    const isSeen = ({ top, bottom }) => bottom > 0 && top < innerHeight * 1.5;
    return [...this.views.values()].filter((view) => isSeen(view.element.getBoundingClientRect())).map((view) => view.number).sort((a, b) => a - b);
  }

  #numbersOf(block) {
    const start = Number(block.dataset.start);
    return this.numbers.slice(start, start + BLOCK_ROWS);
  }

  #fill(block) {
    if (block.firstChild || block.parentNode !== this.#body) return;
    for (const number of this.#numbersOf(block)) {
      const view = this.#makeView(number);
      view.element.setAttribute("aria-rowindex", this.#places.get(number) + 2);
      this.views.set(number, view);
      block.append(view.element);
    }
    block.style.height = "";
  }

  #empty(block) {
    const numbers = this.#numbersOf(block);
    // A tab that is hidden has no heights to remember.
    if (!block.firstChild || numbers.includes(this.pinned) || block.offsetHeight === 0) return;
    block.style.height = `${block.getBoundingClientRect().height}px`;
    block.replaceChildren();
    for (const number of numbers) this.views.delete(number);
  }
}

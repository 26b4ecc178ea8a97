// The row that is being worked on: its offers, its buttons, and the moves from it to another.

import { directionOf, html } from "../dom.js";
import { Failure } from "../errors.js";
import { kept } from "../stored.js";
import { commandButtons, runKey } from "./commands.js";
import { withoutTags } from "./marks.js";
import { Offers } from "./offers.js";

const ROOM_BELOW_PIXELS = 160; // so that the next row can be read

export class Cursor {
  view = null;
  offers = null;
  #session;
  #grid;
  #hooks;
  #buttons;
  #list = html("div", { class: "wb-offers", role: "group", "data-label": "workbench.offers" });
  #sourceSelection = { view: null, text: "" };
  #isPressed = false;

  // The hooks are moved(view), typed() and leave(). `signal` ends the listening.
  constructor(session, grid, panel, hooks, signal) {
    [this.#session, this.#grid, this.panel, this.#hooks] = [session, grid, panel, hooks];
    const isRightToLeft = directionOf(session.header.target) === "rtl";
    this.#buttons = commandButtons(this, isRightToLeft);
    const inField = (work) => (event) => {
      const view = grid.viewOf(event.target);
      if (view?.field.area === event.target) work(view, event);
    };
    const listeners = {
      // Rows change their height when the cursor moves, which must not happen in the middle of a click.
      focusin: inField((view) => this.#isPressed || this.#enter(view)),
      focusout: inField(() => this.#closeOffers()),
      input: inField((view) => this.#typed(view)),
      compositionstart: inField(() => this.offers?.update()),
      compositionend: inField((view) => this.#typed(view)),
      keydown: (event) => {
        if (!event.target.matches(".wb-source, .wb-field > textarea")) return;
        this.#enter(grid.viewOf(event.target));
        runKey(event, this, isRightToLeft);
      },
      mousedown: (event) => this.#press(event),
      click: (event) => this.#click(event),
    };
    for (const [name, listener] of Object.entries(listeners)) grid.element.addEventListener(name, listener);
    document.addEventListener("mouseup", () => this.#release(), { signal });
    document.addEventListener("selectionchange", () => this.#selected(), { signal });
    session.on("rows", (numbers) => numbers.includes(this.view?.number) && this.#refresh());
  }

  get field() {
    return this.view.field;
  }

  get row() {
    return this.view.row;
  }

  // A row that was edited after it was confirmed still has its correction.
  get canUnconfirm() {
    const isBeingConfirmed = this.#session.outbox.edits.get(this.row.number)?.action === "confirm";
    return this.#session.isFinished(this.row) || Boolean(this.row.target.lessons) || isBeingConfirmed;
  }

  // What was last selected in the row's source, and what is selected in its translation.
  selection() {
    this.#selected(); // its event may still be on its way
    const words = (text) => withoutTags(text, this.row.source.tags).trim();
    const { view, text } = this.#sourceSelection;
    return this.view ? { source: view === this.view ? words(text) : "", target: words(this.field.selected) } : { source: "", target: "" };
  }

  goTo(number, { focus = true } = {}) {
    const view = this.#grid.view(number);
    if (!view) return;
    if (focus) {
      view.field.area.setSelectionRange(view.field.value.length, view.field.value.length);
      view.field.area.focus({ preventScroll: true });
    }
    this.#enter(view);
    const { top, bottom } = view.element.getBoundingClientRect();
    const isComfortable = top > parseFloat(getComputedStyle(view.element).scrollMarginTop) && bottom < visualViewport.height - ROOM_BELOW_PIXELS;
    if (!isComfortable) view.element.scrollIntoView({ block: bottom - top > visualViewport.height / 2 ? "start" : "center" });
  }

  step(direction) {
    this.goTo(direction < 0 ? this.#grid.before(this.view.number) : this.#grid.after(this.view.number, 1)[0]);
  }

  leave() {
    this.#hooks.leave();
  }

  // The rows have been drawn anew.
  reset() {
    this.#closeOffers();
    this.view = this.#grid.pinned = null;
    this.#hooks.moved(null);
  }

  async confirm() {
    const [{ view, row, field }, { outbox }] = [this, this.#session];
    if (!withoutTags(field.value, row.source.tags).trim()) {
      outbox.refusals.set(row.number, new Failure("empty_row"));
      return view.update();
    }
    if (!this.#session.isFinished(row)) outbox.add(row, field.value, "confirm");
    this.offers?.dismiss();
    // The next row is not kept waiting, unless the server is likely to refuse this one.
    if (field.mayBeRefused(row.source)) await outbox.flush();
    if (this.view !== view || outbox.refusals.has(row.number) || outbox.edits.get(row.number)?.hasConflict) return undefined;
    const isOpen = (number) => !this.#session.isFinished(this.#session.row(number)) && outbox.edits.get(number)?.action !== "confirm";
    return this.goTo(this.#grid.after(row.number).find(isOpen) ?? this.#grid.numbers.find(isOpen));
  }

  unconfirm() {
    this.#session.outbox.add(this.row, this.field.value, "unconfirm");
  }

  #enter(view) {
    if (view !== this.view) {
      const top = view.element.getBoundingClientRect().top;
      this.#closeOffers();
      this.view?.element.removeAttribute("aria-current");
      [this.view, this.#grid.pinned] = [view, view.number];
      view.element.setAttribute("aria-current", true);
      view.slot.replaceChildren(this.#list, this.#buttons.element);
      kept.set("workbench.place", { document: this.#session.header.id, row: view.number });
      this.#hooks.moved(view);
      scrollBy(0, view.element.getBoundingClientRect().top - top); // the row stays under the pointer
    }
    if (!this.offers && document.activeElement === view.field.area) {
      const { header } = this.#session;
      const [isEdited, isFinished] = [this.#session.origin(view.row) === "edited", this.#session.isFinished(view.row)];
      this.offers = new Offers({ header, source: view.row.source, field: view.field, list: this.#list, isEdited, isFinished, changed: this.#buttons.update });
    }
    this.#refresh();
  }

  #refresh() {
    this.offers?.update();
    this.#buttons.update();
  }

  #closeOffers() {
    this.offers?.close();
    this.offers = null;
    if (this.view) this.#buttons.update();
  }

  // Letters that are still being composed are not yet text, and are not saved.
  #typed(view) {
    this.#enter(view);
    this.#hooks.typed();
    if (view.field.isComposing) return;
    if (view.field.value !== this.#session.text(view.row)) this.#session.outbox.add(view.row, view.field.value, "type", view.seenEdit);
    this.offers?.typed();
  }

  #press(event) {
    // The field keeps the focus, and a phone its keyboard.
    if (event.target.closest(".wb-tools, .wb-offers, .wb-check")) event.preventDefault();
    else this.#isPressed = event.button === 0;
  }

  #release() {
    const view = this.#isPressed && this.#grid.viewOf(document.activeElement);
    this.#isPressed = false;
    if (view && view.field.area === document.activeElement) this.#enter(view);
  }

  #click({ target }) {
    const view = this.#grid.viewOf(target);
    if (!view || view.field.isComposing) return;
    if (target === view.check) {
      this.#enter(view);
      if (this.#session.isFinished(view.row)) this.unconfirm();
      else this.confirm();
    } else if (target.closest(".wb-source")) {
      this.#enter(view);
      if (!getSelection().isCollapsed) return;
      // A click on a tag copies it.
      if (target.matches(".wb-tag")) view.field.insert(target.textContent);
      else if (matchMedia("(hover: hover)").matches) this.goTo(view.number);
    }
  }

  #selected() {
    const selection = getSelection();
    const view = this.#grid.viewOf(selection.anchorNode);
    if (view?.source.contains(selection.anchorNode) && view.source.contains(selection.focusNode)) {
      this.#sourceSelection = { view, text: selection.toString() };
    } else if (this.view && document.activeElement === this.field.area) {
      this.field.keepCaretOutsideTags();
      this.offers?.update();
    }
  }
}

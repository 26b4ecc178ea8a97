// Where a row of a scan or a recording was read, and the form that corrects its source.

import { html, note, show } from "../dom.js";
import { attempt } from "../errors.js";
import { say } from "../texts.js";
import { question } from "./download.js";
import { button, form, isComposing, sourceAttributes } from "./shared.js";

const MARGIN = 0.006; // of a page, around a region
const KEPT_PAGES = 8;

const pictures = new WeakMap(); // by session: its latest pages, by number

function pictureOf(session, page) {
  if (!pictures.has(session)) pictures.set(session, new Map());
  const kept = pictures.get(session);
  if (!kept.has(page)) {
    const loading = session.picture(page).then(createImageBitmap);
    loading.catch(() => kept.delete(page));
    kept.set(page, loading);
    if (kept.size > KEPT_PAGES) kept.delete(kept.keys().next().value);
  }
  return kept.get(page);
}

function inPixels({ left, top, right, bottom }, { width, height }) {
  const [across, down] = [right - left + 2 * MARGIN, bottom - top + 2 * MARGIN];
  return [(left - MARGIN) * width, (top - MARGIN) * height, across * width, down * height].map(Math.round);
}

function canvasOf(picture, [x, y, width, height], name) {
  const canvas = html("canvas", { width, height, role: "img", "data-label": name });
  canvas.getContext("2d").drawImage(picture, -x, -y);
  return canvas;
}

const clock = (seconds) => [Math.floor(seconds / 3600), ...new Date(1000 * seconds).toISOString().slice(14, 19).split(":")].join(":");

export class OriginalView {
  #session;
  #number;
  #saving = null;
  #doubt = html("div");
  #cuts = html("div", { class: "wb-cuts" });
  #place = html("div");
  #correct = button("workbench.correctSource", () => this.#open(), { class: "quiet" });

  constructor(session, number) {
    [this.#session, this.#number] = [session, number];
    const { regions = [], seconds } = this.#source.original;
    const where = regions.length > 0 ? button("workbench.showPage", () => this.#showPage(regions[0]), { class: "quiet", "data-values": JSON.stringify({ page: regions[0].page }) }) : note(html("bdi", { dir: "ltr" }, clock(seconds ?? 0)));
    this.element = html("div", { class: "wb-original", role: "cell" }, this.#cuts, this.#place, this.#doubt, html("div", { class: "row" }, this.#correct, where));
    attempt(this.#cuts, async () => show(this.#cuts, await Promise.all(regions.map((region) => this.#cut(region)))));
  }

  get #source() {
    return this.#session.row(this.#number).source;
  }

  update() {
    show(this.#doubt, this.#source.original.doubtful && html("p", { class: "warning" }, say("workbench.doubtfulSource")));
  }

  async #cut(region) {
    const picture = await pictureOf(this.#session, region.page);
    const canvas = canvasOf(picture, inPixels(region, picture), "workbench.picture");
    canvas.style.inlineSize = `${Math.min(100, 115 * (region.right - region.left))}%`; // all at about one scale
    return canvas;
  }

  #showPage(region) {
    return attempt(this.#cuts, async () => {
      const picture = await pictureOf(this.#session, region.page);
      const canvas = canvasOf(picture, [0, 0, picture.width, picture.height], "workbench.picture");
      const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "rgb(255 200 0 / 25%)" });
      pen.fillRect(...inPixels(region, picture));
      await question(this.element, "workbench.picture", html("div", { class: "wb-page" }, canvas), ["workbench.close"]);
    });
  }

  #open() {
    const old = this.#source.text;
    const keydown = (event) => {
      if (isComposing(event) || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") editor.requestSubmit();
      else this.#close();
    };
    const field = html("textarea", { rows: 3, required: true, keydown, "data-label": "workbench.correctSource", ...sourceAttributes(this.#session.header.source, old) });
    const buttons = html("div", { class: "row" }, html("button", { class: "primary", "data-text": "workbench.saveSource" }), button("workbench.cancel", () => this.#close()));
    const save = () => (this.#saving ??= this.#save(old, field).finally(() => (this.#saving = null)));
    // Leaving it for another row saves it, as with a translation.
    const focusout = ({ relatedTarget }) => relatedTarget && !editor.contains(relatedTarget) && this.#correct.hidden && field.value !== old && save();
    const editor = form({ focusout }, save, field, buttons);
    field.value = old;
    show(this.#place, editor);
    this.#correct.hidden = true;
    field.focus();
  }

  async #save(old, field) {
    const work = async () => {
      await this.#session.outbox.flush(); // a confirmation that waits is of the old source
      await this.#session.exchange("source", { row: this.#number, old, new: field.value });
    };
    if (!(await attempt(field, work))) return;
    this.#close();
    this.#session.tell("learnt", [this.#number]);
  }

  #close() {
    const hasFocus = this.#place.contains(document.activeElement);
    this.#correct.hidden = false;
    show(this.#place);
    if (hasFocus) this.element.closest(".wb-row").querySelector(".wb-field > textarea").focus();
  }
}

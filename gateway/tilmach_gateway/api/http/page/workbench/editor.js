// An open document: its bar, its rows and the side panel, and how they follow one another.

import { directionOf, html, note, show } from "../dom.js";
import { attempt, errorWords } from "../errors.js";
import { kept } from "../stored.js";
import { live, languageName, say } from "../texts.js";
import { summaryLines } from "../warnings.js";
import { keyTable } from "./commands.js";
import { Cursor } from "./cursor.js";
import { download, question } from "./download.js";
import { Filters } from "./filters.js";
import { Grid } from "./grid.js";
import { isDegraded, Machine } from "./machine.js";
import { Panel } from "./panel.js";
import { RowView } from "./row.js";
import { button } from "./shared.js";

const ROWS_AHEAD = 8; // of the cursor, which are kept fresh even if they are out of sight
const COUNTING_MS = 100;
const NARROW = matchMedia("(max-width: 62rem)");

export class Editor {
  #session;
  #closing = new AbortController();
  #grid;
  #cursor;
  #panel;
  #filters;
  #machine;
  #counting = null;
  #progress = html("progress", { "data-label": "workbench.progress" });
  #done = html("span", { class: "note" });
  #saved = html("span", { class: "wb-saved" });
  #news = html("div", { class: "wb-news" });
  #report = html("div");
  #noRows = note(say("workbench.noRows"));
  #side = html("aside", { class: "wb-aside", "data-label": "workbench.aids" });
  #confirmExact = button("workbench.confirmExact", () => this.#confirmAll(), { class: "quiet" });

  constructor(session) {
    this.#session = session;
    const { signal } = this.#closing;
    this.#filters = new Filters(session, () => this.#showRows());
    this.#machine = new Machine(session, () => this.#nearRows(), () => this.#count());
    const makeView = (number) => new RowView(session, session.row(number), () => this.#filters.searched);
    this.#grid = new Grid(makeView, this.#head(), () => this.#machine.look());
    this.#panel = new Panel(session, { selection: () => this.#cursor.selection(), termAdded: () => this.#machine.refreshBelow(0) });
    session.on("rows", (numbers) => this.#changed(numbers));
    session.on("saving", () => this.#showSaved());
    session.on("learnt", () => this.#panel.refresh());
    const hooks = { moved: (view) => this.#moved(view), typed: () => (this.#machine.lastKey = Date.now()), leave: () => this.#filters.focus() };
    this.#cursor = new Cursor(session, this.#grid, this.#panel, hooks, signal);
    this.element = this.#layout();
    addEventListener("scroll", () => this.#machine.look(), { signal, passive: true });
    addEventListener("beforeunload", (event) => [...session.outbox.edits.values()].every((edit) => edit.isStored) || event.preventDefault(), { signal });
    document.addEventListener("visibilitychange", () => session.outbox.flush(), { signal });
    NARROW.addEventListener("change", () => this.#placePanel(true), { signal });
  }

  // Once the element is on the page.
  start() {
    this.#showRows();
    this.#placePanel(true);
    this.#showSaved();
    this.#count();
    const place = kept.get("workbench.place", {});
    const open = this.#session.rows.find((row) => !this.#session.isFinished(row));
    // On a phone, the keyboard would cover the document before it has been seen.
    this.#cursor.goTo(place.document === this.#session.header.id ? place.row : (open?.number ?? 1), { focus: matchMedia("(hover: hover)").matches });
    this.#machine.start();
  }

  // Terms and corrections may have been changed in their own tabs.
  resume() {
    this.#machine.refreshBelow(0);
    this.#panel.refresh();
    if (this.#cursor.view) this.#cursor.goTo(this.#cursor.view.number, { focus: false });
  }

  close() {
    this.#session.outbox.flush();
    this.#session.isClosed = true;
    this.#closing.abort();
    this.#grid.close();
    this.#cursor.reset();
  }

  #head() {
    const { source, target } = this.#session.header;
    const cell = (content) => html("div", { role: "columnheader" }, content);
    const names = [source, target].map((code) => live(() => languageName(code)));
    return html("div", { class: "wb-head", role: "row", "aria-rowindex": 1 }, ["#", ...names, say("workbench.state")].map(cell));
  }

  #layout() {
    const { header } = this.#session;
    const showKeys = () => question(this.#report, "workbench.keys", keyTable(directionOf(header.target) === "rtl"), ["workbench.close"]);
    const fetchFile = async () => {
      downloadButton.disabled = true;
      await attempt(this.#report, () => download(this.#session, this.#machine, this.#report, () => this.#filters.choose("broken", "")));
      downloadButton.disabled = false;
    };
    const downloadButton = button("workbench.download", fetchFile, { class: "primary" });
    const title = html(
      "div",
      { class: "wb-title" },
      html("a", { href: "#workbench", "data-text": "workbench.documents" }),
      html("h2", {}, html("bdi", {}, header.name)),
      this.#confirmExact,
      button("workbench.keys", showKeys, { class: "quiet wb-for-keys" }),
    );
    const state = html("div", { class: "wb-progress" }, this.#progress, this.#done, this.#saved);
    const bar = html("div", { class: "wb-bar" }, html("div", { class: "wb-bar-line" }, this.#filters.elements, state, downloadButton), this.#report, this.#news);
    const left = summaryLines(header).slice(1);
    return html("div", { class: "wb-editor" }, title, left, bar, html("div", { class: "wb-body" }, this.#side, html("div", { class: "wb-main" }, this.#grid.element, this.#noRows)));
  }

  #nearRows() {
    const number = this.#cursor.view?.number;
    const ahead = number ? [number, ...this.#grid.after(number, ROWS_AHEAD)] : [];
    return [...new Set([...ahead, ...this.#grid.inSight()])];
  }

  #showRows() {
    const number = this.#cursor.view?.number;
    this.#cursor.reset();
    this.#grid.setRows(this.#filters.numbers());
    this.#noRows.hidden = this.#grid.numbers.length > 0;
    if (!this.#filters.isNarrowed) this.#cursor.goTo(number, { focus: false });
    else if (this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
    this.#machine.look();
  }

  #moved(view) {
    this.#panel.follow(view);
    this.#placePanel(false);
    this.#machine.look();
  }

  // On a narrow screen it is folded up, under the row that it is about.
  #placePanel(hasNewWidth) {
    const place = (NARROW.matches && this.#cursor.view?.below) || this.#side;
    if (this.#panel.element.parentNode !== place) place.append(this.#panel.element);
    if (hasNewWidth) this.#panel.element.open = !NARROW.matches;
  }

  #changed(numbers) {
    for (const number of numbers) this.#grid.views.get(number)?.update();
    this.#counting ??= setTimeout(() => {
      this.#counting = null;
      this.#count();
      this.#addNewRows();
    }, COUNTING_MS);
  }

  // A row never vanishes from under the translator's hands, and none appears while they are among the rows.
  #addNewRows() {
    if (!this.#filters.isNarrowed || this.#cursor.view) return;
    const numbers = this.#filters.numbers();
    if (numbers.join() !== this.#grid.numbers.join()) this.#grid.setRows(numbers);
    this.#noRows.hidden = numbers.length > 0;
  }

  #exactRows() {
    const isExact = ({ target }) => target.quality === 100 && target.origin !== "machine" && !target.warnings && !target.problems;
    return this.#session.rows.filter((row) => this.#session.isUntouched(row) && isExact(row));
  }

  #confirmAll() {
    for (const row of this.#exactRows()) this.#session.outbox.add(row, row.target.text, "confirm");
  }

  #count() {
    const [session, { failure }] = [this.#session, this.#machine];
    const count = (test) => session.rows.filter(test).length;
    const [all, done] = [session.rows.length, count((row) => session.isFinished(row))];
    const waiting = count((row) => session.origin(row) === "none");
    const degraded = count((row) => session.isUntouched(row) && isDegraded(row));
    Object.assign(this.#progress, { max: all, value: done });
    const drafted = waiting > 0 && [" · ", say("workbench.drafted", { done: all - waiting, all })];
    show(this.#done, say(done === all ? "workbench.allConfirmed" : "workbench.confirmed", { done, all }), drafted);
    this.#confirmExact.hidden = this.#exactRows().length === 0;
    this.#filters.count();
    const unsaved = session.outbox.failure;
    const problem = unsaved ? [say("workbench.unsavedMeans"), " ", errorWords(unsaved)] : failure && errorWords(failure);
    const news = JSON.stringify([degraded, Boolean(unsaved), (unsaved ?? failure)?.message]);
    if (news === this.#news.dataset.shown) return;
    this.#news.dataset.shown = news;
    const outage = degraded > 0 && html("p", { class: "warning" }, say("workbench.degraded", { count: degraded }));
    show(this.#news, problem && html("p", { class: "error", role: "alert" }, problem), outage);
  }

  #showSaved() {
    const { failure, waiting, edits } = this.#session.outbox;
    const state = waiting.length > 0 && !failure ? "saving" : edits.size > 0 ? "unsaved" : "saved";
    if (this.#saved.dataset.state === state) return;
    this.#saved.dataset.state = state;
    show(this.#saved, say(`workbench.${state}`));
    this.#changed([]);
  }
}

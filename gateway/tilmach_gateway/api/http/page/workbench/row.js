// One row on the screen: its source, its field, its state, and what may be wrong with it.

import { differences } from "../differences.js";
import { html, inLanguage, show } from "../dom.js";
import { errorWords } from "../errors.js";
import { hasText, number, say } from "../texts.js";
import { missingLine, warningLine } from "../warnings.js";
import { Field } from "./field.js";
import { marked, occurrences, range } from "./marks.js";
import { OriginalView } from "./original.js";
import { button, sourceAttributes, withValues } from "./shared.js";

const LONGEST_QUOTE = 40; // characters

// The source is beside it, so a warning about a whole sentence need not repeat all of that.
function shortWarning(warning, source) {
  const words = [...source].slice(warning.start, warning.end);
  const quote = words.length > LONGEST_QUOTE ? `${words.slice(0, LONGEST_QUOTE).join("")}…` : words.join("");
  const line = warningLine({ ...warning, start: 0, end: quote.length }, quote);
  if (warning.kind !== "memory_match") return line;
  const name = `workbench.doubt.${warning.doubt}`;
  line.append(html("br"), hasText(name) ? say(name) : html("bdi", { lang: "en" }, warning.message));
  return line;
}

function whyRefused(refusal, problems) {
  if (refusal.reason !== "correction_placeholders") return errorWords(refusal);
  return problems.some(({ kind }) => kind === "placeholder_order") ? say("workbench.needsOrder") : say("workbench.needsPlaceholders");
}

export class RowView {
  terms = []; // that the side panel found in it
  slot = html("div"); // for the offers and buttons, while it has the cursor
  below = html("div"); // for the side panel, on a narrow screen
  seenEdit; // the id of the last edit that the field has shown
  #session;
  #searched;
  #original;
  #shown = {};
  #remarks = html("div", { class: "wb-remarks" });
  #origin = html("div", { class: "wb-origin" });

  // `searched` gives the text of the filter, which is marked.
  constructor(session, row, searched) {
    [this.#session, this.number, this.#searched] = [session, row.number, searched];
    const { header } = session;
    const named = withValues({ number: String(row.number) });
    const [sourceId, remarksId] = [`wb-source-${row.number}`, `wb-remarks-${row.number}`];
    this.#remarks.id = remarksId;
    this.source = html("div", { class: "wb-source", id: sourceId, tabindex: -1, ...sourceAttributes(header.source, row.source.text) });
    this.field = new Field(header.target, row.source.tags, { "data-label": "workbench.translationOf", "aria-describedby": `${sourceId} ${remarksId}`, ...named });
    this.check = html("button", { type: "button", class: "wb-check", tabindex: -1, "data-label": "workbench.confirmRow", "data-title": "workbench.confirmRow", ...named }, "✓");
    const context = row.source.context && html("p", { class: "note" }, say("workbench.context", { name: row.source.context }));
    const notes = (row.source.notes ?? []).map((text) => html("p", { class: "note wb-file-note" }, say("workbench.fileNote", { text })));
    this.#original = row.source.original && new OriginalView(session, row.number);
    const goesOn = session.row(row.number - 1)?.source.segment === row.source.segment;
    this.element = html(
      "div",
      { class: "wb-row", role: "row", "data-number": row.number, "data-goes-on": goesOn },
      html("div", { class: "wb-number", role: "rowheader" }, String(row.number)),
      html("div", { class: "wb-side", role: "cell" }, this.source, context, notes),
      html("div", { class: "wb-side", role: "cell" }, this.field.element, this.slot, this.#remarks, this.below),
      html("div", { class: "wb-state", role: "cell" }, this.check, this.#origin),
      this.#original?.element,
    );
    this.update();
  }

  get row() {
    return this.#session.row(this.number);
  }

  update() {
    const [row, { outbox }] = [this.row, this.#session];
    const [origin, text, searched] = [this.#session.origin(row), this.#session.text(row), this.#searched()];
    const { warnings = [], problems = [], missingServices = [] } = row.target;
    const quality = this.#session.isUntouched(row) ? row.target.quality : undefined;
    const [hasConflict, refusal] = [outbox.edits.get(row.number)?.hasConflict, outbox.refusals.get(row.number)];
    this.field.set(text, occurrences(text, searched));
    if (!this.field.isComposing) this.seenEdit = row.target.edit ?? "";
    this.element.dataset.origin = origin;
    this.check.setAttribute("aria-pressed", this.#session.isFinished(row));
    this.#ifChanged("original", row.source.original, () => this.#original?.update());
    this.#ifChanged("source", [row.source.text, warnings, this.terms, searched], () => this.#showSource(warnings, searched));
    this.#ifChanged("origin", [origin, quality], () => this.#showOrigin(origin, quality));
    this.#ifChanged("remarks", [warnings, problems, missingServices, hasConflict && [row.target.text, text], refusal?.message], () => {
      const refused = refusal && html("p", { class: "error", role: "alert" }, say("workbench.notConfirmed"), " ", whyRefused(refusal, problems));
      const warned = warnings.map((warning) => shortWarning(warning, row.source.text));
      show(this.#remarks, hasConflict && this.#conflict(text), refused, problems.map((each) => this.#problem(each)), warned, missingLine(missingServices));
    });
  }

  // Drawing a part again would lose a selection in it, or make a screen reader repeat it.
  #ifChanged(part, values, draw) {
    const now = JSON.stringify(values);
    if (this.#shown[part] !== now) draw();
    this.#shown[part] = now;
  }

  #showSource(warnings, searched) {
    const { text, tags, placeholders } = this.row.source;
    const ranges = (found, kind) => found.map(({ start, end }) => range(text, start, end, kind));
    const pointed = warnings.filter(({ start, end }) => end - start < [...text].length || !text.includes(" "));
    show(this.source, marked(text, tags, [...ranges(pointed, "wb-doubted"), ...ranges(this.terms, "wb-term"), ...occurrences(text, searched)], placeholders));
  }

  #showOrigin(origin, quality) {
    const score = quality !== undefined && html("span", { class: "wb-quality", "data-title": "workbench.qualityMeans" }, html("span", { class: "unseen" }, say("workbench.quality"), " "), number(quality));
    show(this.#origin, html("span", { class: "wb-badge", "data-text": `workbench.origin.${origin}` }), score);
  }

  #problem({ kind, parts = [] }) {
    const named = html("span", {}, parts.map((part) => [html("bdi", { class: "wb-tag", dir: "ltr" }, part), " "]));
    return html("p", { class: "wb-problem" }, say(`workbench.problem.${kind}`), " ", named);
  }

  #conflict(mine) {
    const { outbox, header } = this.#session;
    return html(
      "div",
      { class: "wb-conflict", role: "alert" },
      html("p", {}, say("workbench.conflict")),
      html("p", inLanguage(header.target), differences(mine, this.row.target.text)),
      html("div", { class: "row" }, button("workbench.keepMine", () => outbox.keepMine(this.row)), button("workbench.takeTheirs", () => outbox.takeTheirs(this.row))),
    );
  }
}

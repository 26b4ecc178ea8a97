// The Explain tab.

import { addStyles, direction, directionOf, html, inLanguage, note, show } from "../dom.js";
import { live, say } from "../texts.js";
import { handlers, onReply, reply } from "../translate/current.js";
import { legend, marked } from "../translate/marks.js";
import { missingLine, systemName } from "../warnings.js";
import { drawNetwork } from "./network.js";

await addStyles(new URL("explain.css", import.meta.url));

const ORDER = ["word", "stem", "morpheme", "subword", "seq2seq", "pretrained", "chat"];

const inOrder = (names) => names.toSorted((a, b) => ORDER.indexOf(a) - ORDER.indexOf(b));
const rowHeading = (name) => html("th", { scope: "row" }, live(() => systemName(name)));

function viewTable(sentence) {
  const rows = inOrder(Object.keys(sentence.views)).map((name) => {
    const cells = sentence.source.map((_, index) => {
      const own = sentence.views[name].tokens.filter((token) => token.wordIndex === index);
      return html("td", { "data-word": index, lang: reply.source }, html("bdi", {}, own.map((token) => token.text).join(" + ")));
    });
    return html("tr", {}, rowHeading(name), cells);
  });
  const dir = direction(sentence.source.map((each) => each.text).join(""));
  return html("div", { class: "scroll", dir, tabindex: 0 }, html("table", { class: "views" }, rows));
}

function pointAt(views, sourceWords) {
  for (const cell of views.querySelectorAll("td")) cell.classList.toggle("linked", sourceWords.includes(Number(cell.dataset.word)));
  const cell = views.querySelector(".linked");
  if (cell) views.scrollLeft += cell.getBoundingClientRect().x - views.getBoundingClientRect().x - views.clientWidth / 2;
}

// One tab stop, with arrow keys between the words.
function pointableWords(sentence, views) {
  const right = directionOf(reply.target) === "rtl" ? -1 : 1;
  const words = [];
  const parts = sentence.runs.map((run, place) => {
    if (!run.origin) return place === 0 ? run.text.trimStart() : run.text;
    const word = marked(run);
    const index = words.push(word) - 1;
    word.tabIndex = index === 0 ? 0 : -1;
    for (const name of ["pointerenter", "focus"]) word.addEventListener(name, () => pointAt(views, run.sourceWords));
    word.addEventListener("keydown", ({ key }) => words[index + { ArrowLeft: -right, ArrowRight: right }[key]]?.focus());
    return word;
  });
  return html("div", { class: "text voted", ...inLanguage(reply.target) }, parts);
}

function fromMemory(translation) {
  const parts = [say("explain.remembered"), html("strong", inLanguage(reply.target), translation), say("explain.unused")];
  return html("div", { class: "from-memory" }, parts.map((part) => html("p", {}, part)));
}

// The keys are given with the first sentence only.
function explained(sentence, index) {
  const views = viewTable(sentence);
  return html(
    "div",
    { class: "card sentence" },
    sentence.remembered && fromMemory(sentence.remembered),
    html("h2", {}, say("explain.views")),
    views,
    html("h2", {}, say("explain.voted")),
    pointableWords(sentence, views),
    index === 0 && [note(say("explain.pointing")), legend()],
    sentence.network && [
      html("h2", {}, say("explain.network")),
      html("div", { class: "scroll", dir: "ltr", tabindex: 0 }, drawNetwork(sentence.network)),
      index === 0 && note(say("explain.networkKey")),
    ],
  );
}

function systemTable() {
  const rows = inOrder(reply.voters).map((name) => {
    const failed = html("td", { class: "warning" }, say("explain.failed"));
    return html("tr", {}, rowHeading(name), name in reply.systems ? html("td", inLanguage(reply.target), reply.systems[name]) : failed);
  });
  return rows.length > 0 && html("div", { class: "card" }, html("h2", {}, say("explain.systems")), html("table", { class: "systems" }, rows));
}

export function start(section) {
  const showExplanation = () => {
    if (!reply?.sentences.length) show(section, note(say("explain.nothing")));
    else show(section, missingLine(reply.missingServices), reply.sentences.map(explained), systemTable());
  };
  onReply(showExplanation);
  return {
    ...handlers,
    changed(what) {
      handlers.changed(what);
      if (what === "interface") showExplanation(); // for the networks' tooltips
    },
  };
}

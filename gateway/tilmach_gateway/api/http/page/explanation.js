// The Explain tab.

import { byId, direction, directionOf, html, note, percent, show } from "./dom.js";
import { drawNetwork } from "./network.js";
import { text } from "./texts.js";

const [UNSURE, DOUBTFUL] = [0.6, 0.35];
const ORDER = ["word", "stem", "morpheme", "subword", "seq2seq", "pretrained", "chat"];

const inOrder = (named) =>
  Object.entries(named).sort(([a], [b]) => ORDER.indexOf(a) - ORDER.indexOf(b));

function word({ text: written, confidence = 1, origin }) {
  const doubtful = confidence < DOUBTFUL || origin === "ORIGIN_COPIED";
  const doubt = doubtful ? "doubtful" : confidence < UNSURE ? "unsure" : "";
  const kind = origin === "ORIGIN_FORCED" ? "forced" : doubt;
  const title = `${percent(confidence)} ${text("ofTheVote")}`;
  return html("span", { class: `word ${kind}`, title }, written);
}

// The translation, with each token marked by how sure the vote was of it.
export function markedText(translation, tokens) {
  const parts = [];
  let done = 0;
  for (const token of tokens) {
    const start = translation.indexOf(token.text, done);
    if (start < 0) continue;
    parts.push(translation.slice(done, start), word(token));
    done = start + token.text.length;
  }
  return [...parts, translation.slice(done)];
}

function viewTable(sentence, language) {
  const rows = inOrder(sentence.views).map(([name, { tokens }]) => {
    const cells = sentence.source.map((_, index) => {
      const own = tokens.filter((token) => token.wordIndex === index);
      const written = own.map((token) => token.text).join(" + ");
      return html("td", { "data-word": index, lang: language }, html("bdi", {}, written));
    });
    return html("tr", {}, html("th", { scope: "row" }, text(name)), cells);
  });
  const dir = direction(sentence.source.map((each) => each.text).join(""));
  return html("div", { class: "scroll", dir, tabindex: 0 }, html("table", { class: "views" }, rows));
}

// One tab stop, with arrow keys between the words.
function pointableWords(sentence, views, language) {
  const words = sentence.target.map(word);
  words.forEach((element, index) => {
    const link = (sources) => {
      for (const cell of views.querySelectorAll("td")) {
        cell.classList.toggle("linked", sources.includes(Number(cell.dataset.word)));
      }
      const cell = views.querySelector(".linked");
      if (cell) views.scrollLeft += cell.getBoundingClientRect().x - views.getBoundingClientRect().x - views.clientWidth / 2;
    };
    element.tabIndex = index ? -1 : 0;
    for (const name of ["pointerenter", "focus"]) {
      element.addEventListener(name, () => link(sentence.target[index].sourceWords));
    }
    element.addEventListener("keydown", ({ key }) => {
      words[index + { ArrowLeft: -1, ArrowRight: 1 }[key]]?.focus();
    });
  });
  const gap = language.startsWith("zh") ? "" : " ";
  return html("div", { class: "text voted", dir: directionOf(language), lang: language }, words.map((each) => [each, gap]));
}

function explained(sentence, reply) {
  const views = viewTable(sentence, reply.source);
  return html(
    "div",
    { class: "sentence" },
    html("h2", {}, text("views")),
    views,
    html("h2", {}, text("voted")),
    pointableWords(sentence, views, reply.target),
    sentence.network && [
      html("h2", {}, text("network")),
      html("div", { class: "scroll", tabindex: 0 }, drawNetwork(sentence.network)),
    ],
  );
}

export function showExplanation(reply) {
  if (reply.sentences.length === 0) return show(byId("explain"), note(text("nothingToExplain")));
  const rows = inOrder(reply.systems).map(([name, own]) =>
    html("tr", {}, html("th", { scope: "row" }, text(name)), html("td", { dir: directionOf(reply.target), lang: reply.target }, own)),
  );
  show(
    byId("explain"),
    reply.sentences.map((sentence) => explained(sentence, reply)),
    html("h2", {}, text("systems")),
    html("table", { class: "systems" }, rows),
  );
}

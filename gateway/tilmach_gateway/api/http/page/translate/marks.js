// Marks each word of a translation by where it came from, and by how sure the vote was of it.

import { html } from "../dom.js";
import { percent, say } from "../texts.js";

const [UNSURE, DOUBTFUL] = [0.6, 0.35];
const KINDS = ["unsure", "doubtful", "forced", "remembered"];

function kindOf({ remembered, origin, confidence }) {
  if (remembered) return "remembered";
  if (origin === "ORIGIN_FORCED") return "forced";
  if (origin === "ORIGIN_COPIED" || (confidence ?? 1) < DOUBTFUL) return "doubtful";
  return (confidence ?? 1) < UNSURE ? "unsure" : "";
}

export function marked(run) {
  if (run.remembered) return html("span", { class: "remembered", "data-title": "mark.remembered" }, run.text);
  if (!run.origin) return run.text;
  const title = run.confidence !== null && { "data-title": "mark.share", "data-values": JSON.stringify({ share: percent(run.confidence) }) };
  return html("span", { class: `word ${kindOf(run)}`, ...title }, run.text);
}

// Explains the marks that these runs have, or else all that a vote can have.
export function legend(runs = undefined) {
  const kinds = runs ? KINDS.filter((kind) => runs.some((run) => kindOf(run) === kind)) : KINDS.slice(0, -1);
  const items = kinds.map((kind) => html("li", {}, html("span", { class: kind }, say(`mark.${kind}.name`)), " ", say(`mark.${kind}`)));
  return items.length > 0 && html("ul", { class: "legend note" }, items);
}

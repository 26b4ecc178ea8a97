// What the Predict and Evaluate tabs share: the list of language models, and bar charts.

import { copyButton } from "../copy.js";
import { addStyles, html, show } from "../dom.js";
import { isPassing, latest } from "../errors.js";
import { ask } from "../server.js";
import { percent, say } from "../texts.js";

await addStyles(new URL("language-models.css", import.meta.url));

const RETRY_MS = 2000;
const COMMANDS = [
  "tilmach lm train --arch tcn --train train.txt --dev dev.txt --out my-lm",
  "tilmach serve --model model --lm-model my-lm",
];

export const title = (model) => `${model.name} · ${model.arch.toUpperCase()}`;

// Only the server's own empty list means that there is no model. A failure is thrown.
export async function listModels(signal) {
  return (await ask("page/models", {}, { signal })).models;
}

// Each word is an element, so that no line breaks at an option's dash.
function command(line) {
  const words = line.split(/(?<= )/).map((word) => html("span", {}, word));
  return html("div", { class: "command", dir: "ltr" }, html("code", {}, words), copyButton(() => line));
}

export function showNoModels(place) {
  show(place, html("div", { class: "card no-models" }, html("p", {}, say("models.none")), COMMANDS.map(command)));
}

// Like `latest`, but tries again while its tab is open and the service is away.
export function persistent(section, anchor, work) {
  const run = latest(anchor, async (signal) => {
    try {
      await work(signal);
    } catch (error) {
      if (isPassing(error)) setTimeout(() => signal.aborted || section.hidden || run(), RETRY_MS);
      throw error;
    }
  });
  return run;
}

// Each row has a label, a value, the value as it is written, and perhaps a caveat.
export function barChart(rows, longest = Math.max(...rows.map((row) => row.value))) {
  const cells = rows.map(({ label, value, written, caveat }) => {
    const bar = html("div", { class: caveat ? "bar doubted" : "bar" });
    bar.style.inlineSize = percent(value / (longest || 1), 1);
    return [html("span", {}, label), html("div", {}, bar), html("span", {}, written), caveat && html("p", { class: "warning" }, caveat)];
  });
  return html("div", { class: "bars" }, cells);
}

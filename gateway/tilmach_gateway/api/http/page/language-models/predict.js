// The Predict tab.

import { byId, html, note, show, whenTyped } from "../dom.js";
import { errorWords, isPassing } from "../errors.js";
import { ask } from "../server.js";
import { keepTyped } from "../stored.js";
import { percent, say } from "../texts.js";
import { barChart, listModels, persistent, showNoModels, title } from "./models.js";

const [section, field, cards] = ["predict", "prefix", "predictions"].map(byId);

// A suggestion is for one text. After more was typed, taking it would delete that.
function take(typed, { removes, adds }) {
  if (field.value === typed) {
    const letters = [...typed];
    field.value = letters.slice(0, letters.length - removes).join("") + adds;
    field.dispatchEvent(new Event("input"));
  }
  field.focus();
}

async function predictions(model, typed, signal) {
  const fields = { model: model.name, prefix: typed, by_word: model.unit === "word" };
  const reply = await ask("page/predict", fields, { signal });
  const rows = reply.predictions.map((each) => ({
    label: html("button", { dir: "auto", click: () => take(typed, each) }, each.word.trim() || "␣"),
    value: each.probability,
    written: percent(each.probability, 1),
  }));
  return [barChart(rows, 1), reply.endProbability !== null && note(say("predict.end", { share: percent(reply.endProbability, 1) }))];
}

// One model's fault leaves the others' cards. If the service is away, they all are.
async function card(model, typed, signal) {
  const body = await predictions(model, typed, signal).catch((error) => {
    if (signal.aborted || isPassing(error) || error.status === 403) throw error;
    return html("p", { class: "error", role: "alert" }, errorWords(error));
  });
  return html("div", { class: "card" }, html("h2", { dir: "auto" }, title(model)), body);
}

const predict = persistent(section, field, async (signal) => {
  try {
    const [typed, models] = [field.value, await listModels(signal)];
    if (models.length === 0) showNoModels(cards);
    else show(cards, await Promise.all(models.map((model) => card(model, typed, signal))));
    cards.setAttribute("aria-busy", field.value !== typed);
  } catch (error) {
    if (!signal.aborted) show(cards);
    throw error;
  }
});

export function start() {
  keepTyped(field, "prefix");
  field.addEventListener("input", () => cards.setAttribute("aria-busy", true));
  whenTyped(field, predict);
  return {
    shown: () => predict(),
    changed(what) {
      if (what === "key" && !section.hidden) predict();
    },
  };
}

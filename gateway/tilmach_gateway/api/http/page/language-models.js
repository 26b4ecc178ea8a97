// The Predict and Evaluate tabs.

import { barChart, byId, html, note, percent, show } from "./dom.js";
import { ask, latest, send, whenTyped } from "./server.js";
import { text } from "./texts.js";

const prefix = byId("prefix");
let models = [];

const title = (model) => `${model.name} · ${model.arch.toUpperCase()}`;

async function predictions(model, signal) {
  // Words with no spaces between them cannot be half typed.
  const partial = model.unit === "word" ? prefix.value.match(/[^\s\p{Script=Han}]{0,50}$/u)[0] : "";
  const before = prefix.value.slice(0, prefix.value.length - partial.length);
  const fields = { model: model.name, prefix: before, partial_word: partial };
  const reply = await ask("page/predict", fields, signal);
  const rows = reply.predictions.map(({ word, probability }) => {
    const take = () => {
      prefix.value = before + word + (model.unit === "word" ? " " : "");
      prefix.focus();
      predict();
    };
    const button = html("button", { dir: "auto", click: take }, word.trim() || "␣");
    return [button, probability, percent(probability, 1)];
  });
  const end = !partial && note(`${text("sentenceEnd")}: ${percent(reply.endProbability, 1)}`);
  return html("div", {}, html("h2", {}, title(model)), barChart(rows, 1), end);
}

const predict = latest(async (signal) => {
  const cards = await Promise.all(models.map((model) => predictions(model, signal)));
  show(byId("predictions"), cards.length > 0 ? cards : note(text("noModels")));
});

async function* jsonLines(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

const MEASURES = {
  perplexity: (totals) => totals.perplexity,
  crossEntropy: (totals) => totals.crossEntropy,
  seconds: (totals) => totals.seconds,
  memory: (_, model) => model.sizeBytes / 2 ** 20,
  unknown: (totals) => (100 * totals.unknownTokens) / totals.tokens,
};

function showResults(results, done) {
  const charts = Object.entries(MEASURES).map(([name, measure]) => {
    const rows = results.map((totals, index) => {
      const value = measure(totals, models[index]);
      return [title(models[index]), value, value.toFixed(2)];
    });
    return html("div", {}, html("h2", {}, text(name)), barChart(rows));
  });
  const progress = html("progress", { value: done, "aria-label": text("evaluate") });
  show(byId("evaluation"), progress, html("div", { class: "cards" }, charts), note(text("comparable")));
}

// One model at a time, so that each has its own time.
const evaluate = latest(async (signal) => {
  const [file] = byId("test-file").files;
  if (models.length === 0) return show(byId("evaluation"), note(text("noModels")));
  const results = [];
  show(byId("evaluation"));
  for (const [index, model] of file ? models.entries() : []) {
    for await (const totals of jsonLines(await send("page/evaluate", { file, model: model.name }, signal))) {
      if (totals.error) throw new Error(totals.error);
      results[index] = totals;
      showResults(results, (index + totals.done) / models.length);
    }
  }
});

// Returns what to run when the key or the interface's language changes.
export function startLanguageModels() {
  whenTyped(prefix, predict);
  byId("test-file").addEventListener("change", evaluate);
  return async (signal) => {
    ({ models } = await ask("page/models", {}, signal));
    await Promise.all([predict(), evaluate()]);
  };
}

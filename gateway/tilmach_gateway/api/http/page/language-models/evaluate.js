// The Evaluate tab.

import { byId, html, note, show } from "../dom.js";
import { Failure, latest } from "../errors.js";
import { brokenOff, failureOf, send } from "../server.js";
import { number, percent, say } from "../texts.js";
import { whenChosen } from "../upload.js";
import { barChart, listModels, persistent, showNoModels, title } from "./models.js";

// All unknown words count as one common word, so a model that knows few looks best.
const MOST_UNKNOWN = 0.2;

const [section, upload, state, figures] = ["evaluate", "test-upload", "evaluation-state", "evaluation"].map(byId);
const unknownShare = (result) => Number(result.unknownTokens) / Number(result.tokens);

const MEASURES = {
  perplexity: (result) => result.perplexity,
  unknown: (result) => 100 * unknownShare(result),
  crossEntropy: (result) => result.crossEntropy,
  seconds: (result) => result.seconds,
  size: (result) => result.model.sizeBytes / 2 ** 20,
};

async function* jsonLines(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => reader.read().catch(brokenOff);
  let rest = "";
  for (let part = await read(); !part.done; part = await read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

function caveat(name, result) {
  if (name !== "size" && result.done < 1) return say("evaluate.partial", { share: percent(Math.min(result.done, 0.99)) });
  const isMisleading = ["perplexity", "crossEntropy"].includes(name) && unknownShare(result) > MOST_UNKNOWN;
  return isMisleading && say("evaluate.unknownShare", { share: percent(unknownShare(result)) });
}

function showResults(results) {
  const charts = Object.entries(MEASURES).map(([name, measure]) => {
    const rows = results.map((result) => ({
      label: html("bdi", {}, title(result.model)),
      value: measure(result),
      written: number(measure(result), 2),
      caveat: caveat(name, result),
    }));
    return html("div", { class: "card" }, html("h2", {}, say(`evaluate.${name}`)), barChart(rows));
  });
  const foreign = results.filter((result) => unknownShare(result) > MOST_UNKNOWN);
  const warn = (result) => say("evaluate.foreign", { model: result.model.name, share: percent(unknownShare(result)) });
  show(figures, foreign.map((result) => html("p", { class: "warning" }, warn(result))), html("div", { class: "cards" }, charts), note(say("evaluate.comparable")));
}

// One model at a time, so that each has its own time.
async function measureAll(file, models, progress, signal) {
  const results = [];
  for (const [index, model] of models.entries()) {
    for await (const totals of jsonLines(await send("page/evaluate", { file, model: model.name }, { signal }))) {
      signal.throwIfAborted();
      if (totals.error) throw failureOf(totals, totals.status);
      results[index] = { ...totals, model };
      progress.value = (index + totals.done) / models.length;
      showResults(results);
    }
    if (results[index]?.done !== 1) throw new Failure("unreachable");
  }
}

const evaluate = latest(upload, async (replaced, file) => {
  const stopper = new AbortController();
  const signal = AbortSignal.any([replaced, stopper.signal]);
  const progress = html("progress", { value: 0, "data-label": "evaluate.progress" });
  const mark = (name, kind, button) => {
    const badge = html("span", { class: `badge ${kind}`, role: "status" }, say(`evaluate.${name}`));
    show(state, html("div", { class: "row" }, html("bdi", { class: "name" }, file.name), badge, button), progress);
  };
  show(figures);
  mark("running", "", html("button", { "data-text": "evaluate.stop", click: () => stopper.abort() }));
  try {
    const models = await listModels(signal);
    await measureAll(file, models, progress, signal);
    if (models.length > 0) return mark("finished", "good");
    show(state);
    showNoModels(figures);
  } catch (error) {
    if (replaced.aborted) return;
    if (figures.hasChildNodes() || stopper.signal.aborted) mark("interrupted", "warn");
    else show(state);
    if (!stopper.signal.aborted) throw error;
  }
});

// Says before a file is chosen whether there is anything to evaluate.
const checkModels = persistent(section, upload, async (signal) => {
  if (state.hasChildNodes()) return;
  show(figures);
  if ((await listModels(signal)).length === 0) showNoModels(figures);
});

export function start() {
  whenChosen(byId("test-file"), ([file]) => evaluate(file));
  return {
    shown() {
      if (!state.hasChildNodes()) checkModels();
    },
    changed(what) {
      if (what === "key" && !section.hidden && !state.hasChildNodes()) checkModels();
    },
  };
}

// Offers other translations a sentence at a time, with their differences marked.

import { differences } from "../differences.js";
import { html, inLanguage } from "../dom.js";
import { say } from "../texts.js";
import { proposeCorrection } from "./correction.js";
import { showRuns } from "./current.js";

const MOST_FOR_A_SENTENCE = 3;
const SENTENCE = /.*?(?:[。！？]+[”’）」]*|[.!?؟]+["”’»)]*(?=\s)|\n|$)\s*/gsu;

const sentencesOf = (text) => text.match(SENTENCE).filter(Boolean);

// An alternative is the whole text with one part changed. This is that part, in whole sentences.
function changeOf(text, alternative) {
  const [old, fresh] = [sentencesOf(text), sentencesOf(alternative)];
  let [start, end] = [0, text.length];
  const canTrim = () => old.length > 1 && fresh.length > 1;
  while (canTrim() && old[0] === fresh[0]) {
    start += old.shift().length;
    fresh.shift();
  }
  while (canTrim() && old.at(-1) === fresh.at(-1)) {
    end -= old.pop().length;
    fresh.pop();
  }
  return { start, end, text: fresh.join(""), isSingle: old.length === 1 };
}

// The runs of a translation, with some parts replaced by unmarked text.
function withChanges(runs, changes) {
  const result = [];
  let place = 0;
  for (const run of runs) {
    const start = place;
    place += run.text.length;
    let done = start;
    for (const change of changes.filter((each) => each.start < place && each.end > start)) {
      if (change.start >= start) result.push({ ...run, text: run.text.slice(done - start, change.start - start) }, { text: change.text });
      done = change.end;
    }
    result.push({ ...run, text: run.text.slice(done - start) });
  }
  return result.filter((run) => run.text);
}

// A change of several sentences is offered only for lack of others.
function offered(changes) {
  const single = changes.filter((change) => change.isSingle);
  return (single.length > 0 ? single : changes).slice(0, MOST_FOR_A_SENTENCE);
}

export function alternatives(reply) {
  const bySentence = Map.groupBy(reply.alternatives.map((each) => changeOf(reply.text, each)), (change) => change.start);
  const groups = [...bySentence.values()].map(offered);
  const buttons = new Map();
  let chosen = [];
  const written = () => withChanges(reply.runs, chosen).map((run) => run.text).join("");

  // Choosing one again takes it back.
  function toggle(change) {
    const before = written();
    const others = chosen.filter((each) => each.end <= change.start || each.start >= change.end);
    chosen = chosen.includes(change) ? others : [...others, change].sort((a, b) => a.start - b.start);
    for (const [each, button] of buttons) button.setAttribute("aria-pressed", chosen.includes(each));
    showRuns(withChanges(reply.runs, chosen));
    proposeCorrection(before, written());
  }

  function button(change) {
    const old = reply.text.slice(change.start, change.end).trim();
    const attributes = { ...inLanguage(reply.target), "aria-pressed": false, "aria-label": change.text.trim(), click: () => toggle(change) };
    buttons.set(change, html("button", attributes, differences(old, change.text.trim())));
    return buttons.get(change);
  }

  groups.sort((a, b) => a[0].start - b[0].start);
  return groups.length > 0 && [html("h2", {}, say("translate.alternatives")), groups.map((own) => html("div", { class: "choices" }, own.map(button)))];
}

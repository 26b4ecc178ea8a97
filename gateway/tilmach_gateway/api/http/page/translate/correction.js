// The box in which a translation is corrected. A draft belongs to one text, and is never another's.

import { choices } from "../choices.js";
import { byId, direction, html, inLanguage, show } from "../dom.js";
import { attempt, clearError } from "../errors.js";
import { ask } from "../server.js";
import { forSession } from "../stored.js";
import { say } from "../texts.js";
import { onReply, reply, translate } from "./current.js";

const MOST_DRAFTS = 50;
const [box, field, buttons, input] = ["correct", "correction", "correction-buttons", "input"].map(byId);

// Each has its `text`, and the `original` translation that was edited.
const drafts = new Map(forSession.get("drafts", []));
const draftKey = () => JSON.stringify([reply.asked.trim(), reply.target]);
const original = () => drafts.get(draftKey())?.original ?? reply.text;
let isSaving = false;

// To the server, the spaces between sentences and lines are no change.
const sentences = (text) => text.replace(/\s*(\n|[.!?؟。！？])\s*/g, "$1").trim();

function setDraft(key, draft) {
  drafts.delete(key);
  if (draft) drafts.set(key, draft);
  forSession.set("drafts", [...drafts].slice(-MOST_DRAFTS));
}

function showState() {
  const isEdited = reply !== null && drafts.has(draftKey());
  byId("save").disabled = isSaving || reply?.asked !== input.value;
  byId("discard").hidden = !isEdited;
  const isChanged = isEdited && sentences(field.value) !== sentences(original());
  show(byId("correction-help"), say(isChanged ? "correct.changed" : "correct.unchanged"));
}

function showDraft() {
  const draft = reply && drafts.get(draftKey());
  const text = draft?.text ?? reply?.text ?? "";
  if (field.value !== text) {
    field.value = text;
    clearError(buttons);
  }
  box.hidden = !reply?.text;
  if (draft) box.open = true;
  if (reply) Object.assign(field, inLanguage(reply.target));
  showState();
}

function keepDraft() {
  const edited = field.value === original() ? reply.text : original();
  setDraft(draftKey(), field.value !== reply.text && { text: field.value, original: edited });
  showState();
}

// Follows the choice of an alternative, unless the user has typed a draft of their own.
export function proposeCorrection(before, after) {
  if (field.value !== before) return;
  field.value = after;
  keepDraft();
}

function savedSentence(correction, memory) {
  const withdraw = async () => {
    await ask(`corrections/${encodeURIComponent(correction.id)}`, { memory }, { method: "DELETE" });
    item.remove();
    await translate();
  };
  const button = html("button", { class: "quiet", "data-text": "correct.withdraw", click: () => attempt(button, withdraw) });
  const item = html(
    "div",
    { class: "match" },
    html("div", { class: "row" }, html("span", { class: "note" }, say("correct.saved")), button),
    html("div", { dir: direction(correction.source), lang: correction.sourceLanguage }, correction.source),
    html("div", inLanguage(correction.targetLanguage), correction.target),
  );
  return item;
}

async function saveCorrection() {
  const [key, { memory }] = [draftKey(), choices];
  const fields = { q: reply.asked, s: field.value, original: original(), source: reply.source, target: reply.target };
  isSaving = true;
  showState();
  try {
    const { corrections } = await ask("corrections", fields);
    if (drafts.get(key)?.text === fields.s) setDraft(key, null); // unless more was typed meanwhile
    box.open = false;
    box.querySelector("summary").focus();
    show(byId("saved"), corrections.map((correction) => savedSentence(correction, memory)));
    await translate();
  } finally {
    isSaving = false;
    showState();
  }
}

export function startCorrection() {
  let shownFor;
  onReply(() => {
    const subject = JSON.stringify([reply?.asked, reply?.target, choices.memory]);
    if (subject !== shownFor) show(byId("saved"));
    shownFor = subject;
    showDraft();
  });
  field.addEventListener("input", keepDraft);
  input.addEventListener("input", showState);
  byId("save").addEventListener("click", () => attempt(buttons, saveCorrection));
  byId("discard").addEventListener("click", () => {
    setDraft(draftKey(), null);
    showDraft();
    field.focus();
  });
}

// The text and its translation, which the Translate and Explain tabs share.

import { access, askedPair, choose } from "../choices.js";
import { copyButton } from "../copy.js";
import { addStyles, byId, direction, html, inLanguage, note, show, whenTyped } from "../dom.js";
import { clearError, isPassing, latest, showError } from "../errors.js";
import { ask } from "../server.js";
import { forSession, keepTyped } from "../stored.js";
import { languageName, live, say } from "../texts.js";
import { marked } from "./marks.js";
import { isAboutTerms, terms, termsField } from "./terms.js";

await addStyles(new URL("translate.css", import.meta.url));

const [input, output, tools] = ["input", "output", "output-tools"].map(byId);
const copy = copyButton(() => output.textContent);
const listeners = [];
let isOutdated = true;

// The server's reply, with the text that was `asked`. Null if there is no text, or it failed.
export let reply = null;

export function onReply(listener) {
  listeners.push(listener);
  listener();
}

export const showRuns = (runs) => show(output, runs.map(marked));

function publish(fresh) {
  reply = fresh;
  output.setAttribute("aria-busy", false);
  showRuns(reply?.runs ?? []);
  if (reply) {
    input.lang = reply.source;
    Object.assign(output, inLanguage(reply.target));
  }
  show(
    tools,
    reply?.approved && html("span", { class: "badge good" }, say("translate.approved")),
    reply && !reply.approved && "quality" in reply && note(say("translate.quality", { quality: reply.quality })),
    reply?.isDetected && note(say("translate.detected", { language: live(() => languageName(fresh.source)) })),
    reply && copy,
  );
  for (const listener of listeners) listener();
}

// An error is shown at the terms if it is theirs and they can be seen, and otherwise at the text.
export const translate = latest(input, async (signal) => {
  const [asked, pair] = [input.value, askedPair()];
  isOutdated = false;
  input.dir = direction(asked);
  clearError(termsField);
  if (!asked.trim() || !access.isAccepted) return publish(null);
  output.setAttribute("aria-busy", true);
  try {
    const fresh = await ask("page/explain", { q: asked, ...pair, glossary: terms() }, { signal });
    publish({ ...fresh, asked, isDetected: pair.source !== fresh.source });
    if (reply.isDetected) choose({ source: fresh.source });
  } catch (error) {
    if (signal.aborted) return;
    publish(null);
    if (isPassing(error)) show(tools, html("button", { class: "quiet", "data-text": "retry", click: () => translate() }));
    if (!isAboutTerms(error) || byId("translate").hidden) throw error;
    byId("terms").open = true;
    showError(termsField, error);
  }
});

export function setText(text) {
  input.value = text;
  forSession.set("text", text);
  translate();
}

let lastChoice = "";
let timer;

// The handlers of both tabs. Other tabs change the memory, so the text is translated again after them.
export const handlers = {
  shown() {
    clearTimeout(timer);
    lastChoice = JSON.stringify(askedPair());
    if (isOutdated) translate();
  },
  hidden() {
    isOutdated ||= byId("texts").hidden;
  },
  changed(what) {
    const choice = JSON.stringify(askedPair());
    if (what === "interface" || (what === "pair" && choice === lastChoice)) return;
    [lastChoice, isOutdated] = [choice, true];
    // Both tabs are told of a change, and one translation is enough.
    clearTimeout(timer);
    if (!byId("texts").hidden) timer = setTimeout(translate);
  },
};

keepTyped(input, "text");
input.addEventListener("input", () => {
  input.dir = direction(input.value);
  output.setAttribute("aria-busy", true);
});
whenTyped(input, translate);
termsField.addEventListener("change", () => translate());

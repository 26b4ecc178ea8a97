// Starts the page: its interface language, the choices that all tabs share, and the tabs.

import { announce, startChoices } from "./choices.js";
import { byId, html, inLanguage, show } from "./dom.js";
import { attempt } from "./errors.js";
import { ask } from "./server.js";
import { startTabs } from "./tabs.js";
import { addLanguageTexts, addTexts, interfaceLanguage, INTERFACES, switchInterface, writeInterface } from "./texts.js";

const RETRY_MS = 2000;
const MARKED_AS_MODEL_WRITTEN = ["ug", "mn"];

function markInterface() {
  for (const button of byId("interfaces").children) button.setAttribute("aria-pressed", button.lang === interfaceLanguage);
  byId("model-written").hidden = !MARKED_AS_MODEL_WRITTEN.includes(interfaceLanguage);
}

function interfaceButton([code, name]) {
  const click = () => {
    switchInterface(code);
    markInterface();
    announce("interface");
  };
  return html("button", { class: "quiet", ...inLanguage(code), click }, name);
}

async function start() {
  const settings = await ask("page/settings", {}, { method: "GET" });
  for (const [language, names] of Object.entries(settings.languageNames)) {
    for (const [code, name] of Object.entries(names)) addLanguageTexts(language, { [`language.${code}`]: name });
  }
  startTabs(settings);
  startChoices(settings);
}

await addTexts(new URL("texts/", import.meta.url));
show(byId("interfaces"), Object.entries(INTERFACES).map(interfaceButton));
markInterface();
writeInterface();
while (!(await attempt(byId("choices"), start))) await new Promise((done) => setTimeout(done, RETRY_MS));

// Starts the page: its tabs, its interface language, its API key and its memory.

import { byId, html, show } from "./dom.js";
import { startLanguageModels } from "./language-models.js";
import { ask, latest } from "./server.js";
import { interfaceLanguage, switchInterface, text } from "./texts.js";
import { startTranslation } from "./translation.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

function select(chosen) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  byId("texts").hidden = tabs.indexOf(chosen) > 1;
}

function writeInterface() {
  document.documentElement.lang = interfaceLanguage;
  for (const each of document.querySelectorAll("[data-text]")) {
    each.textContent = text(each.dataset.text);
  }
  for (const each of document.querySelectorAll("[data-label]")) {
    each.setAttribute("aria-label", text(each.dataset.label));
  }
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => select(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = tabs.at((index + step) % tabs.length);
    select(next);
    next.focus();
  });
});
select(tabs[0]);
writeInterface();

const [settings, languages] = await Promise.all(
  ["frontend/settings", "languages"].map(async (path) => (await fetch(path)).json()),
);
const [refreshTranslation, refreshLanguageModels] = [startTranslation(settings, languages), startLanguageModels()];
const refresh = latest(async (signal) => {
  if (settings.keyRequired && !byId("key").value) return;
  const { memories, translateOnly } = await ask("page/rights", {}, signal);
  show(byId("memories"), memories.filter(Boolean).map((value) => html("option", { value })));
  if (memories.length === 1) byId("memory").value = memories[0];
  document.body.classList.toggle("translate-only", translateOnly);
  if (translateOnly && byId("texts").hidden) select(tabs[0]);
  await Promise.all([refreshTranslation(signal), translateOnly || refreshLanguageModels(signal)]);
});

byId("key-field").hidden = !settings.keyRequired;
byId("key").addEventListener("change", refresh);
byId("interface").addEventListener("click", () => {
  switchInterface();
  writeInterface();
  refresh();
});
refresh();

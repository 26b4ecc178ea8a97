// The tabs. The chosen one is in the URL's hash, and its module is loaded when it is first needed.
//
// A module exports start(section, context), which may return the handlers shown(rest), hidden()
// and changed(what). `rest` is what follows the tab's name in the hash, as in #workbench/rest.

import { access, choices, choose, offerDetection, onChange } from "./choices.js";
import { byId, html, show } from "./dom.js";
import { attempt, Failure } from "./errors.js";

// `uses` names the parts of the page that a tab shares with others.
const TABS = [
  { name: "translate", module: "./translate/translate.js", uses: ["pair", "memory", "texts"] },
  { name: "workbench", module: "./workbench/workbench.js", uses: ["pair", "memory"] },
  { name: "corrections", module: "./workbench/corrections.js", uses: ["pair", "memory"] },
  { name: "glossary", module: "./workbench/glossary.js", uses: ["pair", "memory"], panel: "glossary-panel" },
  { name: "explain", module: "./explain/explain.js", uses: ["pair", "memory", "texts"] },
  { name: "predict", module: "./language-models/predict.js", uses: [] },
  { name: "evaluate", module: "./language-models/evaluate.js", uses: [] },
];

let current;
let settings;

// A key that may only translate gets the tabs that show a translation.
const allowed = () => TABS.filter((tab) => !access.translateOnly || tab.uses.includes("texts"));
const hashOf = (tab, rest = tab.rest) => (rest ? `#${tab.name}/${rest}` : `#${tab.name}`);

function go(tab, rest = tab.rest) {
  if (location.hash !== hashOf(tab, rest)) history.pushState(null, "", hashOf(tab, rest));
  followHash();
}

async function load(tab) {
  const module = await import(tab.module).catch((error) => {
    throw new Failure("not_loaded", { detail: error.message });
  });
  // A tab that is out of sight must not take the user away from another.
  const goWithin = (rest) => (tab === current ? go(tab, rest) : (tab.rest = rest));
  tab.handlers = (await module.start(tab.section, { choices, choose, settings, go: goWithin })) ?? {};
  if (tab === current) tab.handlers.shown?.(tab.rest);
}

function loadCurrent() {
  const tab = current;
  if (access.isAccepted) tab.loading ??= attempt(byId("choices"), () => load(tab));
}

function followHash() {
  const [name, ...rest] = location.hash.slice(1).split("/");
  const named = allowed().find((tab) => tab.name === name);
  const previous = current;
  current = named ?? TABS[0];
  current.rest = named ? rest.join("/") : "";
  for (const tab of TABS) {
    tab.button.setAttribute("aria-selected", tab === current);
    tab.button.tabIndex = tab === current ? 0 : -1;
    tab.section.hidden = tab !== current;
  }
  for (const part of document.querySelectorAll("[data-part]")) part.hidden = !current.uses.includes(part.dataset.part);
  document.body.dataset.tab = current.name;
  offerDetection(current.uses.includes("texts"));
  if (previous !== current) previous?.handlers?.hidden?.();
  current.handlers?.shown?.(current.rest);
  loadCurrent();
}

function moveByKey(event) {
  const tabs = allowed();
  const index = tabs.indexOf(current);
  const right = document.dir === "rtl" ? -1 : 1;
  const next = { ArrowRight: index + right, ArrowLeft: index - right, Home: 0, End: -1 }[event.key];
  if (next === undefined || event.altKey) return;
  event.preventDefault();
  go(tabs.at(next % tabs.length));
  current.button.focus();
}

function changed(what) {
  if (what === "key") {
    for (const tab of TABS) tab.button.hidden = !allowed().includes(tab);
    document.body.classList.toggle("translate-only", access.translateOnly);
    byId("key-needed").hidden = access.isAccepted || byId("key").value !== "" || !settings.keyRequired;
    if (current.button.hidden) go(TABS[0]);
    loadCurrent();
  }
  if (access.isAccepted || what === "interface") for (const tab of allowed()) tab.handlers?.changed?.(what);
}

export function startTabs(given) {
  settings = given;
  for (const tab of TABS) {
    const [id, panel] = [`${tab.name}-tab`, tab.panel ?? tab.name];
    tab.section = byId(panel);
    tab.section.setAttribute("aria-labelledby", id);
    tab.button = html("button", { role: "tab", id, "aria-controls": panel, "data-text": `tab.${tab.name}`, click: () => go(tab) });
  }
  show(byId("tabs"), TABS.map((tab) => tab.button));
  byId("tabs").addEventListener("keydown", moveByKey);
  addEventListener("hashchange", followHash);
  onChange(changed);
  followHash();
}

// The interface's language, and its texts. A catalogue is a folder with a JSON file for each language.

import { kept } from "./stored.js";

export const INTERFACES = { en: "English", zh: "中文", ug: "ئۇيغۇرچە", mn: "Монгол" };

const ATTRIBUTES = { label: "aria-label", title: "title", placeholder: "placeholder" };
const WORDED = "[data-live], [data-text], [data-label], [data-title], [data-placeholder]";

const texts = { en: new Map(), zh: new Map(), ug: new Map(), mn: new Map() };
const catalogues = new Map();
const writers = new WeakMap();

const wanted = [kept.get("interface"), ...navigator.languages.map((tag) => tag.split("-")[0])];
export let interfaceLanguage = wanted.find((code) => Object.hasOwn(INTERFACES, code)) ?? "en";

export function addLanguageTexts(language, named) {
  for (const [name, value] of Object.entries(named)) texts[language].set(name, value);
}

export function addTexts(folder) {
  const load = async (language) => addLanguageTexts(language, await (await fetch(`${folder}${language}.json`)).json());
  if (!catalogues.has(`${folder}`)) catalogues.set(`${folder}`, Promise.all(Object.keys(INTERFACES).map(load)));
  return catalogues.get(`${folder}`);
}

export const hasText = (name) => texts.en.has(name);

// All four languages write numbers as English does. A browser that lacks one would use its own.
export const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const percent = (share, digits = 0) => `${number(100 * share, digits)}%`;

// The server gives the names, since browsers have none in Uyghur or Mongolian.
export const languageName = (code) => (hasText(`language.${code}`) ? text(`language.${code}`) : code);

// Splitting leaves the placeholders' names at the odd places.
function pieces(name, values, isolate) {
  const pattern = texts[interfaceLanguage].get(name) ?? texts.en.get(name) ?? name;
  return pattern.split(/\{(\w+)\}/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const value = values[piece] ?? "";
    if (typeof value === "number") return number(value);
    return typeof value === "string" ? isolate(value) : value;
  });
}

export function text(name, values = {}) {
  const isolate = (value) => (interfaceLanguage === "ug" ? `\u2068${value}\u2069` : value);
  return pieces(name, values, isolate).join("");
}

// An element that is written again whenever the interface's language changes.
export function live(write) {
  const element = document.createElement("span");
  element.dataset.live = "";
  writers.set(element, write);
  writeTexts(element);
  return element;
}

export function say(name, values = {}) {
  const isolate = (value) => Object.assign(document.createElement("bdi"), { textContent: value });
  return live(() => pieces(name, values, isolate));
}

export function writeTexts(element) {
  const { dataset } = element;
  if (writers.has(element)) element.replaceChildren(...[writers.get(element)()].flat());
  const values = dataset.values ? JSON.parse(dataset.values) : {};
  if (dataset.text) element.textContent = text(dataset.text, values);
  for (const [name, attribute] of Object.entries(ATTRIBUTES)) {
    if (dataset[name]) element.setAttribute(attribute, text(dataset[name], values));
  }
}

export function writeInterface() {
  document.documentElement.lang = interfaceLanguage;
  document.documentElement.dir = interfaceLanguage === "ug" ? "rtl" : "ltr";
  document.querySelectorAll(WORDED).forEach(writeTexts);
}

export function switchInterface(language) {
  interfaceLanguage = language;
  kept.set("interface", language);
  writeInterface();
}

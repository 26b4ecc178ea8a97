// Builds elements. Strings always become text, never markup.

import { writeTexts } from "./texts.js";

const TYPING_PAUSE_MS = 250;
const DOWNLOAD_START_MS = 60_000;

const stylesheets = new Map();

export const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  writeTexts(element);
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function show(parent, ...children) {
  parent.replaceChildren();
  filled(parent, {}, children);
}

export const note = (...children) => html("p", { class: "note" }, children);

// dir="auto" goes by the first letter, which in Uyghur text is often a placeholder's.
export const direction = (text) => (/[\p{Script=Arabic}\p{Script=Hebrew}]/u.test(text) ? "rtl" : "ltr");

// A translation may hold copied words, so its language decides.
export const directionOf = (language) =>
  ["Arab", "Hebr"].includes(new Intl.Locale(language).maximize().script) ? "rtl" : "ltr";

export const inLanguage = (language) => ({ lang: language, dir: directionOf(language) });

export function addStyles(url) {
  const add = (done) => document.head.append(html("link", { rel: "stylesheet", href: url, load: done, error: done }));
  if (!stylesheets.has(`${url}`)) stylesheets.set(`${url}`, new Promise(add));
  return stylesheets.get(`${url}`);
}

// The letters that an input method is still composing are not yet the user's text.
export function whenTyped(field, work, pause = TYPING_PAUSE_MS) {
  let timer;
  const restart = (event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(work, pause);
  };
  field.addEventListener("input", restart);
  field.addEventListener("compositionend", restart);
}

export function save(blobOrUrl, name = "") {
  const isBlob = blobOrUrl instanceof Blob;
  const href = isBlob ? URL.createObjectURL(blobOrUrl) : blobOrUrl;
  html("a", { href, download: name }).click();
  if (isBlob) setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_START_MS);
}

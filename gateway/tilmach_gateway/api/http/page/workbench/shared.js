// What the Workbench, Corrections and Glossary tabs have in common.

import { addStyles, direction, directionOf, html } from "../dom.js";
import { addTexts } from "../texts.js";

await Promise.all([addStyles(new URL("workbench.css", import.meta.url)), addTexts(new URL("texts/", import.meta.url))]);

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// Safari ends a composition before the key that ended it, and marks that key only with this code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

// Uyghur is also written in Latin letters.
export const sourceAttributes = (language, text) => ({ lang: language, dir: directionOf(language) === "rtl" ? direction(text) : "ltr" });

export const withValues = (values) => ({ "data-values": JSON.stringify(values) });

export const button = (name, click, attributes = {}) => html("button", { type: "button", "data-text": name, click, ...attributes });

export const labelled = (name, field) => html("label", { class: "wb-labelled" }, html("span", { "data-text": name }), field);

// Swedish writes dates as ISO 8601 does, which reads the same in every interface.
export const time = (moment) =>
  html("time", { datetime: moment, dir: "ltr" }, new Date(moment).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" }));

// Turkish has two letters i, and a search should not depend on telling them apart.
export const caseless = (text) => text.replace(/[İı]/g, "i").toLowerCase();

// A form that is never sent by the browser itself.
export function form(attributes, work, ...children) {
  const submit = (event) => {
    event.preventDefault();
    work();
  };
  return html("form", { ...attributes, submit }, children);
}

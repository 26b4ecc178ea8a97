// Shows a text with its tags as chips, and with some of its words marked.

import { html } from "../dom.js";
import { hasText } from "../texts.js";
import { caseless } from "./shared.js";

const TOKEN = /⟦\d+[›⟧]|‹\d+⟧/g;

// Text that only looks like a token is not among the tags.
export function tagsIn(text, tags = []) {
  if (tags.length === 0) return [];
  return [...text.matchAll(TOKEN)].flatMap(({ 0: token, index }) => {
    const tag = tags.find(({ tokens }) => tokens.includes(token));
    return tag ? [{ start: index, end: index + token.length, token, tag }] : [];
  });
}

// A placeholder that occurs twice is listed twice.
export function placeholdersIn(text, placeholders = []) {
  let rest = text;
  return placeholders.flatMap((token) => {
    const start = rest.indexOf(token);
    rest = rest.replace(token, " ".repeat(token.length));
    return start >= 0 ? [{ start, end: start + token.length, token }] : [];
  });
}

export function withoutTags(text, tags) {
  return tagsIn(text, tags).reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), text);
}

// The server counts code points, and a string's indexes do not.
export function range(text, start, end, kind) {
  const index = (count) => [...text].slice(0, count).join("").length;
  return { start: index(start), end: index(end), kind };
}

export function occurrences(text, wanted) {
  const [folded, part, found] = [caseless(text), caseless(wanted), []];
  for (let start = part ? folded.indexOf(part) : -1; start >= 0; start = folded.indexOf(part, start + part.length)) {
    found.push({ start, end: start + part.length, kind: "wb-hit" });
  }
  return found;
}

// A placeholder is set apart, or right-to-left text would scramble it.
function chip(token, tag) {
  if (!tag) return html("span", { class: "wb-tag", dir: "ltr" }, token);
  const name = `workbench.tag.${tag.kind}`;
  return html("span", { class: "wb-tag", "data-title": hasText(name) ? name : "workbench.tag.other" }, token);
}

// Ranges may overlap. Each has a `kind`, which is its class.
export function marked(text, tags = [], ranges = [], placeholders = []) {
  const chips = [...tagsIn(text, tags), ...placeholdersIn(text, placeholders)];
  const ends = ranges.flatMap(({ start, end }) => [start, end]);
  const free = ends.filter((place) => !chips.some(({ start, end }) => start < place && place < end));
  const cuts = [...new Set([0, text.length, ...free, ...chips.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const [start, part] = [cuts[index], text.slice(cuts[index], end)];
    const found = chips.find((each) => each.start === start);
    if (found) return chip(part, found.tag);
    const kinds = ranges.filter((each) => each.start <= start && end <= each.end).map((each) => each.kind);
    return kinds.length === 0 ? part : html(kinds.includes("wb-hit") ? "mark" : "span", { class: kinds.join(" ") }, part);
  });
}

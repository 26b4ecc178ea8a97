// Marks how one text differs from another: by word, and by character in Chinese.

import { html } from "./dom.js";

const TOKEN = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+|\s+|./gsu;
const MOST_CELLS = 4_000_000; // past it, all between the common ends is marked as changed

// lengths[i][j] is that of the longest common subsequence of old from i and fresh from j.
function commonLengths(old, fresh) {
  const lengths = Array.from({ length: old.length + 1 }, () => new Uint16Array(fresh.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = fresh.length - 1; j >= 0; j--) {
      lengths[i][j] = old[i] === fresh[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  return lengths;
}

// Each run has text that is the same in both, and then what was removed and added after it.
function runs(old, fresh) {
  if (old.length * fresh.length > MOST_CELLS) return [{ same: "", removed: old.join(""), added: fresh.join("") }];
  const lengths = commonLengths(old, fresh);
  const found = [{ same: "", removed: "", added: "" }];
  let [i, j] = [0, 0];
  while (i < old.length || j < fresh.length) {
    const run = found.at(-1);
    if (old[i] === fresh[j]) {
      if (run.removed || run.added) found.push({ same: "", removed: "", added: "" });
      found.at(-1).same += old[i];
      [i, j] = [i + 1, j + 1];
    } else if (j === fresh.length || (i < old.length && lengths[i + 1][j] >= lengths[i][j + 1])) run.removed += old[i++];
    else run.added += fresh[j++];
  }
  return found;
}

// The text `after`, with what it adds in <ins>, and what it lacks of `before` in <del>.
export function differences(before, after, { removed = true } = {}) {
  const [old, fresh] = [before, after].map((text) => text.match(TOKEN) ?? []);
  const shorter = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === fresh[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const middle = (tokens) => tokens.slice(head, tokens.length - tail);
  const marked = runs(middle(old), middle(fresh)).flatMap((run) => [
    run.same,
    removed && run.removed && html("del", {}, run.removed),
    run.added && html("ins", {}, run.added),
  ]);
  return [fresh.slice(0, head).join(""), ...marked, fresh.slice(fresh.length - tail).join("")].filter(Boolean);
}

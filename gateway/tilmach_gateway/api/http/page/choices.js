// The language pair, the memory and the key, which serve every tab.

import { byId, html, show, whenTyped } from "./dom.js";
import { clearError, Failure, isPassing, latest, showError } from "./errors.js";
import { ask, caller } from "./server.js";
import { forSession, kept } from "./stored.js";

const AUTO = "auto";
const [KEY_PAUSE_MS, RETRY_MS] = [600, 2000];
const MEMORY_NAME = /^([\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63})?$/u;

// `source` is always a language. With `detects`, Translate lets the server choose it.
export const choices = { source: "", target: "", memory: "", detects: true, ...kept.get("choices", {}) };
export const access = { isAccepted: false, translateOnly: false };

const listeners = [];
let pairs = [];
let offersDetection = true;

// The listener is told "key", "memory", "pair" or "interface".
export const onChange = (listener) => listeners.push(listener);

export function announce(what) {
  for (const listener of listeners) listener(what);
}

const sources = () => [...new Set(pairs.map((pair) => pair.source))];
const isDetecting = () => choices.detects && offersDetection && sources().length > 1;
const targetsOf = (some) => [...new Set(some.flatMap((pair) => pair.targets))];

export const askedPair = () => ({ source: isDetecting() ? AUTO : choices.source, target: choices.target });

function offer(select, codes, chosen) {
  if (codes.join() !== [...select.options].map((option) => option.value).join()) {
    show(select, codes.map((code) => html("option", { value: code, "data-text": `language.${code}` })));
  }
  select.value = chosen;
}

function showPair() {
  const fitting = pairs.filter((pair) => isDetecting() || pair.source === choices.source);
  const codes = offersDetection && sources().length > 1 ? [AUTO, ...sources()] : sources();
  offer(byId("source"), codes, askedPair().source);
  offer(byId("target"), targetsOf(fitting), choices.target);
}

export function offerDetection(isOffered) {
  offersDetection = isOffered;
  showPair();
}

// Changes any of the choices. A pair that is not served gives way to the nearest that is.
export function choose(wanted) {
  const before = { ...choices };
  Object.assign(choices, wanted);
  const from = pairs.filter((pair) => pair.source === choices.source);
  const into = pairs.filter((pair) => pair.targets.includes(choices.target));
  const nearest = wanted.target && !wanted.source ? [...into, ...from] : [...from, ...into];
  const pair = from.find((each) => into.includes(each)) ?? nearest[0] ?? pairs[0];
  choices.source = pair.source;
  if (!pair.targets.includes(choices.target)) choices.target = pair.targets[0];
  caller.memory = choices.memory;
  if ("memory" in wanted) byId("memory").value = choices.memory;
  kept.set("choices", choices);
  showPair();
  if (["source", "target", "detects"].some((name) => before[name] !== choices[name])) announce("pair");
  if (before.memory !== choices.memory) announce("memory");
}

// A bad name is chosen all the same. Otherwise a correction would go into the memory before it.
function chooseMemory() {
  const memory = byId("memory").value.trim();
  if (memory === choices.memory) return;
  clearError(byId("memory"));
  if (!MEMORY_NAME.test(memory)) showError(byId("memory"), new Failure("memory_name"));
  choose({ memory });
}

const offerMemories = (names) => show(byId("memories"), names.filter(Boolean).map((value) => html("option", { value })));

// The list is only a convenience, so its failure is not shown.
async function listMemories() {
  if (!access.isAccepted || access.translateOnly || access.memories.length > 0) return;
  const memories = await ask("memories", {}, { method: "GET" }).catch(() => []);
  offerMemories(memories.map((memory) => memory.name));
}

const checkKey = latest(byId("choices"), async (signal) => {
  clearError(byId("key"));
  access.isAccepted = false;
  try {
    if (!caller.key && !byId("key-field").hidden) return;
    const rights = await ask("page/rights", {}, { signal });
    const { memories } = rights;
    offerMemories(memories);
    clearError(byId("memory"));
    if (memories.length > 0 && !memories.includes(choices.memory)) choose({ memory: memories[0] });
    Object.assign(access, rights, { isAccepted: true });
  } catch (error) {
    if (isPassing(error)) setTimeout(() => signal.aborted || checkKey(), RETRY_MS);
    throw error;
  } finally {
    if (!signal.aborted) announce("key");
  }
});

function chooseKey() {
  const key = byId("key").value.trim();
  if (key === caller.key) return;
  caller.key = key;
  forSession.set("key", key);
  checkKey();
}

export function startChoices(settings) {
  pairs = settings.pairs;
  caller.key = settings.keyRequired ? forSession.get("key", "") : "";
  byId("key").value = caller.key;
  byId("key-field").hidden = !settings.keyRequired;
  choose({ memory: choices.memory });
  byId("source").addEventListener("change", ({ target: { value } }) => {
    choose(value === AUTO ? { detects: true } : { source: value, detects: false });
  });
  byId("target").addEventListener("change", ({ target: { value } }) => choose({ target: value }));
  byId("memory").addEventListener("change", chooseMemory);
  byId("memory").addEventListener("focus", listMemories);
  byId("key").addEventListener("change", chooseKey);
  whenTyped(byId("key"), chooseKey, KEY_PAUSE_MS);
  checkKey();
}

// What can be done in a row. Each command has its keys and, for a phone, a button.

import { html } from "../dom.js";
import { say } from "../texts.js";
import { isComposing } from "./shared.js";

const CONTROL = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl";
const MATCHES = [1, 2, 3];

const hasOffer = ({ offers }) => offers?.current !== undefined;

// Each is given the cursor. While `when` is false, its keys do what they do in any field.
// With `inSource`, its keys also work after words of the source have been selected.
const COMMANDS = [
  { name: "confirm", keys: ["Ctrl+Enter"], inSource: true, run: (at) => at.confirm(), kind: "primary" },
  { name: "takeOffer", keys: ["Tab"], when: hasOffer, run: (at) => at.offers.take(), kind: "wb-touch" },
  { name: "takeWord", keys: ["Ctrl+Onward", "Alt+Onward"], when: (at) => at.offers?.isInline, run: (at) => at.offers.takeWord(), kind: "wb-touch" },
  { name: "nextOffer", keys: ["Ctrl+ArrowDown"], when: hasOffer, run: (at) => at.offers.choose(1) },
  { name: "previousOffer", keys: ["Ctrl+ArrowUp"], when: hasOffer, run: (at) => at.offers.choose(-1) },
  { name: "dismiss", keys: ["Escape"], run: (at) => (hasOffer(at) ? at.offers.dismiss() : at.leave()) },
  { name: "insertTag", keys: ["F8", "Ctrl+Comma"], when: (at) => at.field.missing(at.row.source).length > 0, run: (at) => at.field.insertMissing(at.row.source), kind: "wb-if-possible" },
  { name: "clear", keys: ["Alt+Delete"], run: (at) => at.field.replace(""), kind: "quiet" },
  { name: "copySource", keys: ["Ctrl+KeyI"], run: (at) => at.field.replace(at.row.source.text), kind: "quiet" },
  { name: "unconfirm", keys: ["Ctrl+Shift+Enter"], when: (at) => at.canUnconfirm, run: (at) => at.unconfirm(), kind: "quiet wb-if-possible" },
  { name: "previousRow", keys: ["Alt+ArrowUp"], run: (at) => at.step(-1), kind: "quiet wb-touch" },
  { name: "nextRow", keys: ["Alt+ArrowDown"], run: (at) => at.step(1), kind: "quiet wb-touch" },
  { name: "insertMatch", keys: MATCHES.map((digit) => `Ctrl+Digit${digit}`), run: (at, key) => at.panel.insertMatch(Number(key.at(-1)) - 1) },
  { name: "concordance", keys: ["Ctrl+KeyK"], inSource: true, run: (at) => at.panel.search(at.selection()) },
  { name: "addTerm", keys: ["Ctrl+KeyE"], inSource: true, run: (at) => at.panel.proposeTerm(at.selection()) },
];

// Letters go by their place on the keyboard, so that they work in Uyghur and Cyrillic layouts too.
function keyOf(event, isRightToLeft) {
  const isLatinLetter = /^[a-z]$/i.test(event.key);
  const name = isLatinLetter ? `Key${event.key.toUpperCase()}` : event.key.length === 1 ? event.code : event.key;
  const modifiers = [(event.ctrlKey || event.metaKey) && "Ctrl", event.altKey && "Alt", event.shiftKey && "Shift"];
  return [...modifiers, name === (isRightToLeft ? "ArrowLeft" : "ArrowRight") ? "Onward" : name].filter(Boolean).join("+");
}

function keyName(key, isRightToLeft) {
  const names = { Ctrl: CONTROL, Onward: isRightToLeft ? "←" : "→", ArrowUp: "↑", ArrowDown: "↓", Comma: ",", Escape: "Esc" };
  return key.split("+").map((part) => names[part] ?? part.replace(/^(Key|Digit)/, "")).join("+");
}

export function runKey(event, cursor, isRightToLeft) {
  if (isComposing(event) || cursor.field.isComposing) return;
  const key = keyOf(event, isRightToLeft);
  const isInField = event.target === cursor.field.area;
  const command = COMMANDS.find(({ keys, when, inSource }) => keys.includes(key) && (isInField || inSource) && (!when || when(cursor)));
  // A line break that the source lacks would begin another paragraph or cue.
  const isStrayBreak = event.key === "Enter" && !cursor.row.source.text.includes("\n");
  if (command || isStrayBreak) event.preventDefault();
  command?.run(cursor, key);
}

// The buttons are out of the Tab order, since each has a key.
export function commandButtons(cursor, isRightToLeft) {
  const buttons = COMMANDS.filter(({ kind }) => kind).map(({ name, keys, kind, when, run }) => {
    const attributes = { type: "button", class: kind, tabindex: -1, title: keyName(keys[0], isRightToLeft), "data-text": `workbench.do.${name}` };
    return { when, element: html("button", { ...attributes, click: () => run(cursor, keys[0]) }) };
  });
  const update = () => buttons.forEach(({ when, element }) => (element.disabled = Boolean(when) && !when(cursor)));
  return { element: html("div", { class: "wb-tools" }, buttons.map((each) => each.element)), update };
}

export function keyTable(isRightToLeft) {
  const line = ({ name, keys }) =>
    html("tr", {}, html("td", { dir: "ltr" }, keys.map((key) => [html("kbd", {}, keyName(key, isRightToLeft)), " "])), html("td", {}, say(`workbench.key.${name}`)));
  return html("table", { class: "wb-keys" }, html("tbody", {}, COMMANDS.map(line)));
}

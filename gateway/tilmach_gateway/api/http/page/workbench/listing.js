// A searchable list in pages, whose lines can be edited, and removed with a way back.

import { html, note, show, whenTyped } from "../dom.js";
import { attempt, latest } from "../errors.js";
import { say } from "../texts.js";
import { button, isComposing } from "./shared.js";

export const PAGE_SIZE = 50;

// `fetchPage(search, token, signal)` gives {lines, nextPageToken}, and perhaps a total.
export function listing({ name, columns, fetchPage }) {
  const search = html("input", { type: "search", dir: "auto", "data-label": `${name}.search`, "data-placeholder": `${name}.search` });
  const body = html("tbody");
  const head = html("thead", {}, html("tr", {}, columns.map((column) => html("th", { scope: "col" }, column))));
  const table = html("table", { class: "wb-list", "data-label": `tab.${name}` }, head, body);
  const summary = html("div", { role: "status" });
  const [previous, next] = [button("listing.previous", () => turn(tokens.slice(0, -1))), button("listing.next", () => turn([...tokens, nextToken]))];
  let [tokens, nextToken] = [[""], ""]; // of each page up to this one, and of the one after it

  const turn = latest(summary, async (signal, wanted) => {
    const searched = search.value.trim();
    const { lines, nextPageToken, total } = await fetchPage(searched, wanted.at(-1), signal).catch((error) => {
      if (!signal.aborted) for (const part of [body, summary]) show(part); // they may be another memory's
      throw error;
    });
    [tokens, nextToken] = [wanted, nextPageToken];
    show(body, lines);
    table.hidden = lines.length === 0;
    const first = (tokens.length - 1) * PAGE_SIZE + 1;
    const shown = say(total === undefined ? "listing.shown" : "listing.shownOf", { first, last: first + lines.length - 1, total });
    show(summary, note(lines.length > 0 ? shown : say(searched ? "listing.nothingFound" : `${name}.none`)));
    [previous.disabled, next.disabled] = [tokens.length === 1, !nextToken];
    previous.parentNode.hidden = previous.disabled && next.disabled;
  });
  whenTyped(search, () => turn([""]));

  const pager = html("div", { class: "row", hidden: true }, previous, next);
  const isEditing = () => body.querySelector("[data-editing]") !== null;
  return { search, elements: [summary, table, pager], isEditing, refresh: () => turn([""]) };
}

// A line of such a list.
//
// cells() and editors() give its cells, to read and to edit. editors() also gives the save() that
// stores them. remove() and restore() call the server. `words` names the texts for removing it.
export function editableLine({ cells, editors, remove, restore, words }) {
  const line = html("tr");

  function draw(state, contents, ...buttons) {
    const actions = html("div", { class: "wb-actions" }, buttons);
    line.toggleAttribute("data-editing", state === "editing");
    line.toggleAttribute("data-removed", state === "removed");
    show(line, contents.map((content) => html("td", {}, content)), html("td", {}, actions));
    return actions;
  }

  function read({ focus = true } = {}) {
    const withdraw = async () => (await attempt(actions, remove)) && removed();
    const actions = draw("", cells(), button("listing.edit", edit, { class: "quiet" }), button(words.remove, withdraw, { class: "quiet" }));
    if (focus) actions.firstChild.focus();
  }

  function removed() {
    const undo = async () => (await attempt(actions, restore)) && read();
    const actions = draw("removed", cells(), html("span", { class: "note", role: "status", "data-text": words.removed }), button("listing.undo", undo));
    actions.lastChild.focus();
  }

  function edit() {
    const { contents, fields, save } = editors();
    const store = async () => (await attempt(contents[1], save)) && read();
    draw("editing", contents, button("listing.save", store, { class: "primary" }), button("workbench.cancel", read, { class: "quiet" }));
    for (const field of fields) {
      field.addEventListener("keydown", (event) => {
        if (isComposing(event) || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
        event.preventDefault();
        if (event.key === "Enter") store();
        else read();
      });
    }
    fields.at(-1).focus();
  }

  read({ focus: false });
  return line;
}

// What a tab with a list tells the shell. Another look at the tab does not end an edit.
export const handlersOf = (list) => ({
  shown: () => list.isEditing() || list.refresh(),
  changed: (what) => what === "interface" || list.refresh(),
});

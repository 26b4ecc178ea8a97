// The memory's documents, and the ways to open another.

import { html, note, show } from "../dom.js";
import { attempt, latest } from "../errors.js";
import { ask } from "../server.js";
import { languageName, live, say } from "../texts.js";
import { question } from "./download.js";
import { forgetEdits, hasUnsentEdits } from "./outbox.js";
import { button, form, labelled, time, withValues } from "./shared.js";

const NAME_CHARACTERS = 30; // of a pasted text, which become its name

export const addressOf = ({ id, memory }) => (memory ? `${id}/${encodeURIComponent(memory)}` : id);

export function documentList({ choices, settings, go }) {
  const list = html("div", { class: "wb-documents" });
  const pasted = html("textarea", { rows: 4, required: true, dir: "auto" });
  const picker = html("input", { type: "file", class: "unseen", multiple: true, accept: settings.fileFormats.join(","), change: () => openFiles([...picker.files]) });
  const bySentence = html("input", { type: "checkbox", checked: true });
  const progress = html("div", { role: "status" });

  async function upload(file) {
    const line = note(say("workbench.opening", { name: file.name }));
    progress.append(line);
    try {
      return await ask("page/documents/open", { file, source: choices.source, target: choices.target, by_sentence: bySentence.checked });
    } finally {
      line.remove();
    }
  }

  // Several files only join the list, and a bad one does not stop the others.
  async function openFiles(files) {
    picker.value = "";
    const [opened, failures] = [[], []];
    await attempt(picker.parentNode, async () => {
      for (const file of files) await upload(file).then((header) => opened.push(header), (error) => failures.push(error));
      if (failures.length > 0) throw failures[0];
    });
    if (files.length === 1 && opened.length === 1 && element.isConnected) go(addressOf(opened[0]));
    else refresh();
  }

  function openText() {
    const start = [...pasted.value.replace(/[\s\\/:*?"<>|\p{Cc}]+/gu, " ").trim()].slice(0, NAME_CHARACTERS).join("");
    return attempt(pasted.parentNode, async () => {
      const header = await upload(new File([pasted.value], `${start.replace(/^[. ]+|[. ]+$/g, "") || "text"}.txt`));
      pasted.value = "";
      go(addressOf(header));
    });
  }

  async function remove(header, line) {
    const lines = html("p", {}, say("workbench.deleteMeans", { name: header.name }));
    if ((await question(element, "workbench.deleteTitle", lines, ["workbench.cancel", "workbench.delete"])) !== "workbench.delete") return;
    if (!(await attempt(line, () => ask("page/documents/delete", { document: header.id, memory: header.memory })))) return;
    forgetEdits(header.id);
    refresh();
  }

  function documentLine(header) {
    const languages = live(() => `${languageName(header.source)} – ${languageName(header.target)}`);
    const line = html(
      "li",
      { class: "wb-document" },
      html(
        "div",
        {},
        html("a", { href: `#workbench/${addressOf(header)}` }, html("bdi", {}, header.name)),
        hasUnsentEdits(header.id) && [" ", html("span", { class: "badge warn", "data-text": "workbench.unsaved" })],
        note(languages, " · ", time(header.changed)),
      ),
      html("div", {}, html("progress", { max: header.rows, value: header.finished, "data-label": "workbench.progress" }), note(say("workbench.confirmed", { done: header.finished, all: header.rows }))),
      button("workbench.delete", () => remove(header, line), { class: "quiet", "data-label": "workbench.deleteNamed", ...withValues({ name: header.name }) }),
    );
    return line;
  }

  const refresh = latest(list, async (signal) => {
    pasted.lang = choices.source;
    const headers = await ask("page/documents/all", {}, { signal }).catch((error) => {
      if (!signal.aborted) show(list);
      throw error;
    });
    show(list, headers.length > 0 ? html("ul", {}, headers.map(documentLine)) : note(say("workbench.noDocuments")));
  });

  const drop = (event) => {
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    openFiles([...event.dataTransfer.files]);
  };
  const dragover = (event) => event.dataTransfer.types.includes("Files") && event.preventDefault();
  const element = html(
    "div",
    { class: "wb-home", drop, dragover },
    html(
      "div",
      { class: "wb-openers" },
      html("div", { class: "card" }, html("label", { class: "upload" }, picker, html("span", { "data-text": "workbench.openFile" })), note(say("workbench.dropHint")), note(html("bdi", { dir: "ltr" }, settings.fileFormats.join(" ")))),
      form({ class: "card" }, openText, labelled("workbench.pasteText", pasted), html("button", { class: "primary", "data-text": "workbench.openText" })),
    ),
    html("label", { class: "wb-option" }, bySentence, html("span", { "data-text": "workbench.bySentence" })),
    progress,
    html("h2", { "data-text": "workbench.documents" }),
    list,
  );
  return { element, refresh };
}

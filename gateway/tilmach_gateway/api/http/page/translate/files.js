// Translates files one after another, and says what became of each.

import { askedPair, choices } from "../choices.js";
import { byId, direction, html, save, show } from "../dom.js";
import { attempt, isPassing, showError } from "../errors.js";
import { ask, brokenOff, send } from "../server.js";
import { say } from "../texts.js";
import { whenChosen } from "../upload.js";
import { missingLine, summaryLines } from "../warnings.js";
import { terms, termsField } from "./terms.js";

let queue = Promise.resolve();
let unfinished = 0;

// The server hands a file over only once, so the page keeps it.
async function translateFile(file, fields) {
  const reply = await ask("translate_file", { file, ...fields });
  const place = reply.translatedFileUrl.slice(reply.translatedFileUrl.lastIndexOf("/download_file/") + 1);
  const blob = await (await send(place, { memory: undefined }, { method: "GET" })).blob().catch(brokenOff);
  return { ...reply, download: () => save(blob, decodeURIComponent(place.split("/").pop())) };
}

function fileCard(file, fields) {
  const [state, details] = [html("span"), html("div")];
  const heading = html("div", { class: "row" }, html("bdi", { class: "name" }, file.name), state);
  const mark = (name, kind = "") => show(state, html("span", { class: `badge ${kind}` }, say(`files.${name}`)));

  async function work() {
    mark("working");
    try {
      const { missingServices, summary, recognizedText, doubtfulLines, download } = await translateFile(file, fields);
      const isDegraded = missingServices.length > 0 || Object.keys(summary.skipped).length > 0 || doubtfulLines > 0;
      if (isDegraded) mark("degraded", "warn");
      else mark("done", "good");
      const doubts = doubtfulLines > 0 && html("p", { class: "warning" }, say("files.doubtful", { count: doubtfulLines }));
      const read = recognizedText && html("details", {}, html("summary", { "data-text": "files.recognized" }), recognizedText.split("\n").map((line) => html("p", { dir: direction(line) }, line)));
      show(details, missingLine(missingServices), summaryLines(summary), doubts, read, html("button", { "data-text": "files.again", click: download }));
      download();
    } catch (error) {
      mark("failed", "warn");
      if (isPassing(error)) show(details, html("button", { "data-text": "retry", click: enqueue }));
      throw error;
    } finally {
      unfinished -= 1;
    }
  }

  function enqueue() {
    mark("waiting");
    show(details);
    unfinished += 1;
    queue = queue.then(() => attempt(heading, work));
  }

  enqueue();
  return html("div", { class: "card file" }, heading, details);
}

// A file keeps the choices that it was added with, whatever is chosen while it waits.
function add(files) {
  try {
    const fields = { ...askedPair(), memory: choices.memory, glossary: terms() };
    byId("file-status").prepend(...files.map((file) => fileCard(file, fields)));
  } catch (error) {
    byId("terms").open = true;
    showError(termsField, error);
  }
}

export function startFiles(formats) {
  byId("file").accept = formats.join(",");
  whenChosen(byId("file"), add);
  addEventListener("beforeunload", (event) => {
    if (unfinished > 0) event.preventDefault();
  });
}

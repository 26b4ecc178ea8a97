// Translates the chosen files one by one, and says what became of each.

import { byId, html, show } from "./dom.js";
import { ask } from "./server.js";
import { text } from "./texts.js";

function byReason(title, counts) {
  const reasons = Object.entries(counts).map(([reason, count]) => `${text(reason)} ${count}`);
  return reasons.length > 0 && html("div", {}, `${text(title)} ${reasons.join("; ")}`);
}

async function translateFile(file, fields, signal) {
  const { translatedFileUrl: url, summary } = await ask("translate_file", { file, ...fields }, signal);
  const place = url.slice(url.indexOf("download_file/"));
  html("a", { href: place, download: "" }).click();
  return [
    html("div", {}, `${text("fileDone")} `, html("bdi", {}, decodeURIComponent(place.split("/").pop()))),
    html("div", {}, `${text("textsFromMemory")} ${summary.fromMemory} · ${text("textsByMachine")} ${summary.byMachine}`),
    byReason("textsKept", summary.kept),
    byReason("textsSkipped", summary.skipped),
  ];
}

// A file that fails does not stop the others. The errors are shown together at the end.
export async function translateFiles(fields, signal) {
  const files = [...byId("file").files];
  const [done, errors] = [[], []];
  byId("file").value = "";
  for (const [index, file] of files.entries()) {
    show(byId("file-status"), done, `${text("working")} ${index + 1}/${files.length}`);
    try {
      done.push(...(await translateFile(file, fields, signal)));
    } catch (error) {
      if (signal.aborted) throw error;
      errors.push(error.message);
    }
    show(byId("file-status"), done);
  }
  if (errors.length > 0) throw new Error(errors.join(" · "));
}

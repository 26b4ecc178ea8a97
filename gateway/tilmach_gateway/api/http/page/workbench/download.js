// Downloads the translated file, after saying what would be wrong with it.

import { html, save, show } from "../dom.js";
import { Failure } from "../errors.js";
import { brokenOff } from "../server.js";
import { say } from "../texts.js";
import { summaryLines } from "../warnings.js";
import { button } from "./shared.js";

const AWAITED_ROWS = 200; // that the machine translates first; more would take too long

// Resolves to the name of the button that was pressed, or to "" after Escape.
export function question(parent, title, lines, answers) {
  const choices = answers.map((name) => button(name, () => dialog.close(name)));
  const dialog = html("dialog", { class: "wb-dialog", "data-label": title }, html("h2", { "data-text": title }), lines, html("div", { class: "row" }, choices));
  parent.append(dialog);
  dialog.showModal();
  return new Promise((done) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      done(dialog.returnValue);
    });
  });
}

async function isWanted(session, parent, showBroken) {
  const rows = session.rows.filter((row) => session.needsFixing(row));
  if (rows.length === 0) return true;
  const counts = { waiting: 0, empty: 0, conflicts: 0, placeholders: 0, tags: 0 };
  for (const fault of rows.flatMap((row) => session.faults(row))) counts[fault]++;
  const lines = Object.entries(counts).map(([name, count]) => count > 0 && html("p", {}, say(`workbench.download.${name}`, { count })));
  const canShow = rows.some((row) => session.origin(row) !== "none");
  const answers = [canShow && "workbench.download.show", "workbench.download.anyway", "workbench.cancel"].filter(Boolean);
  const answer = await question(parent, "workbench.download.title", lines, answers);
  if (answer === "workbench.download.show") showBroken();
  return answer === "workbench.download.anyway";
}

// `report` is where it says what the file lacks.
export async function download(session, machine, report, showBroken) {
  show(report);
  await session.outbox.flush();
  if (session.outbox.failure) throw new Failure("unsaved");
  // If the machine cannot finish them, the question counts them.
  if (session.rows.filter((row) => session.origin(row) === "none").length <= AWAITED_ROWS) await machine.finish().catch(() => {});
  await session.exchange("rows");
  if (!(await isWanted(session, report, showBroken))) return;
  const reply = await session.download();
  const name = decodeURIComponent(reply.headers.get("Content-Disposition").split("''")[1]);
  save(await reply.blob().catch(brokenOff), name);
  const { count, rows, skipped } = JSON.parse(reply.headers.get("Tilmach-Left-Out"));
  const numbers = rows.join(", ") + (count > rows.length ? ", …" : "");
  const refused = count > 0 && html("p", { class: "error", role: "alert" }, say("workbench.download.refused", { numbers }));
  show(report, refused, summaryLines({ kept: {}, skipped }).slice(1));
}

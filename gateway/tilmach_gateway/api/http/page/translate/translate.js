// The Translate tab.

import { askedPair } from "../choices.js";
import { differences } from "../differences.js";
import { byId, direction, html, inLanguage, note, show } from "../dom.js";
import { ask } from "../server.js";
import { percent, say } from "../texts.js";
import { missingLine, noticeLine, warningLine } from "../warnings.js";
import { alternatives } from "./alternatives.js";
import { startCorrection } from "./correction.js";
import { handlers, onReply, reply, setText } from "./current.js";
import { startFiles } from "./files.js";
import { legend } from "./marks.js";

const [EXAMPLES_SHOWN, LONGEST_PLAIN_EXAMPLE] = [3, 60];

// The entry's source is marked with how the user's text differs from it.
function match(found) {
  const asked = [...reply.asked].slice(found.start, found.end).join("");
  const origin = say(found.correction ? "translate.fromCorrection" : "translate.fromMemory", { percent: percent(found.percent / 100) });
  return html(
    "div",
    { class: "match" },
    note(origin),
    html("div", { dir: direction(found.source), lang: reply.source }, found.percent < 100 ? differences(found.source, asked) : found.source),
    html("div", inLanguage(reply.target), found.target),
  );
}

function showReply() {
  if (!reply) return ["remarks", "alternatives", "matches"].forEach((id) => show(byId(id)));
  const warnings = reply.warnings.filter(({ kind }) => kind !== "WARNING_KIND_MISSING_SERVICE");
  show(
    byId("remarks"),
    missingLine(reply.missingServices),
    warnings.map((warning) => warningLine(warning, reply.asked)),
    reply.notices.map(noticeLine),
    legend(reply.runs),
  );
  show(byId("alternatives"), alternatives(reply));
  show(
    byId("matches"),
    reply.matches.length > 0 && html("h2", {}, say("translate.matches")),
    reply.matches.some((found) => found.percent < 100) && note(say("translate.matchKey")),
    reply.matches.map(match),
  );
}

// Plain sentences come first, and the longer of those.
function showExamples(examples) {
  const own = examples.filter(({ language }) => [language, "auto"].includes(askedPair().source)).map((each) => each.text);
  const plain = own.filter((each) => each.length < LONGEST_PLAIN_EXAMPLE && !/[%<{]/.test(each));
  const best = [...new Set([...plain.sort((a, b) => b.length - a.length), ...own])].slice(0, EXAMPLES_SHOWN);
  const buttons = best.map((each) => html("button", { dir: direction(each), click: () => setText(each) }, each));
  show(byId("examples"), best.length > 0 && [html("h2", {}, say("translate.examples")), html("div", { class: "choices" }, buttons)]);
}

export function start(_, { settings }) {
  let examples = [];
  onReply(showReply);
  startCorrection();
  startFiles(settings.fileFormats);
  // The tab works without examples, so their failure is not shown.
  ask("page/examples").then((given) => showExamples((examples = given)), () => {});
  return {
    ...handlers,
    changed(what) {
      handlers.changed(what);
      if (what === "pair") showExamples(examples);
    },
  };
}

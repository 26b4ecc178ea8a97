// The Translate tab.

import { byId, direction, directionOf, html, note, show } from "./dom.js";
import { markedText, showExplanation } from "./explanation.js";
import { translateFiles } from "./files.js";
import { ask, latest, whenTyped } from "./server.js";
import { languageName, text } from "./texts.js";

const EXAMPLES_SHOWN = 3;
const [input, output, source, target] = ["input", "output", "source", "target"].map(byId);

function glossary() {
  const terms = byId("glossary").value.split("\n").flatMap((line, index) => {
    const term = line.match(/^(.+?)[\t=＝](.+)$/);
    if (line.trim() && !term) throw new Error(`${text("badTerm")} ${index + 1}`);
    return term ? [[term[1].trim(), term[2].trim()]] : [];
  });
  return JSON.stringify(Object.fromEntries(terms));
}

const pair = () => ({ source: source.value, target: target.value });

function offer(select, codes) {
  const chosen = select.value;
  const name = (code) => (code === "auto" ? text("auto") : languageName(code));
  show(select, codes.map((code) => html("option", { value: code }, name(code))));
  if (codes.includes(chosen)) select.value = chosen;
}

function choices(title, texts, choose, dir = undefined) {
  const buttons = texts.map((each) => html("button", { dir: dir ?? direction(each), click: () => choose(each) }, each));
  return texts.length > 0 && [html("h2", {}, text(title)), html("div", { class: "choices" }, buttons)];
}

function match(found, reply) {
  const origin = text(found.correction ? "fromCorrection" : "fromMemory");
  return html(
    "div",
    { class: "match" },
    note(`${found.percent}% · ${origin}`),
    html("div", { dir: direction(found.source), lang: reply.source }, found.source),
    html("div", { dir: "auto", lang: reply.target }, found.target),
  );
}

// Offsets count code points, and a string's indexes do not.
function warning({ kind, start, end }, asked) {
  const words = [...asked].slice(start, end).join("");
  return html("p", { class: "warning" }, `${text(kind)} `, html("bdi", {}, words));
}

function showReply(reply, asked, settings) {
  const voted = reply.sentences.length > 0 && !reply.approved && !reply.matches.some((each) => each.percent === 100);
  const use = (translation) => {
    show(output, translation);
    byId("correction").value = translation;
  };
  use(reply.text);
  byId("correction").dataset.original = reply.text;
  [input.lang, output.lang, output.dir] = [reply.source, reply.target, directionOf(reply.target)];
  if (voted) show(output, markedText(reply.text, reply.sentences.flatMap((each) => each.target)));
  show(
    byId("remarks"),
    reply.approved && html("span", { class: "badge" }, text("approved")),
    voted && note(text("sureness")),
    reply.notices.map((notice) => note(notice.message)),
    reply.missingServices.length > 0 && note(`${text("missing")} ${reply.missingServices.join(", ")}`),
    !reply.approved && "quality" in reply && note(`${text("quality")} ${Math.round(reply.quality)}`),
    reply.warnings.filter(({ kind }) => kind !== "WARNING_KIND_MISSING_SERVICE").map((each) => warning(each, asked)),
    choices("alternatives", reply.alternatives, use, output.dir),
    reply.matches.length > 0 && html("h2", {}, text("matches")),
    reply.matches.map((found) => match(found, reply)),
  );
  byId("correct").hidden = !settings.suggestions || !reply.text;
  showExplanation(reply);
}

// Returns what to run when the key or the interface's language changes.
export function startTranslation(settings, languages) {
  const sources = languages.filter((language) => language.targets.length > 0);
  let examples = [];

  const translate = latest(async (signal) => {
    input.dir = direction(input.value);
    output.setAttribute("aria-busy", true);
    try {
      const fields = { q: input.value, ...pair(), glossary: glossary() };
      showReply(await ask("page/explain", fields, signal), fields.q, settings);
    } catch (error) {
      if (!signal.aborted) [output, byId("remarks"), byId("explain")].forEach((old) => show(old));
      throw error;
    } finally {
      if (!signal.aborted) output.setAttribute("aria-busy", false);
    }
  });

  function showLanguages() {
    const codes = sources.map((language) => language.code);
    offer(source, codes.length > 1 ? ["auto", ...codes] : codes);
    const fits = (code) => [code, "auto"].includes(source.value);
    const targets = sources.filter(({ code }) => fits(code)).flatMap((each) => each.targets);
    offer(target, [...new Set(targets)]);
    const own = examples.filter((example) => fits(example.language)).map((each) => each.text);
    const plain = own.filter((each) => each.length < 60 && !/[%<{]/.test(each)).sort((a, b) => b.length - a.length);
    const tryOut = (example) => {
      input.value = example;
      translate();
    };
    show(byId("examples"), choices("examples", [...new Set([...plain, ...own])].slice(0, EXAMPLES_SHOWN), tryOut));
  }

  const saveCorrection = latest(async () => {
    const { value, dataset } = byId("correction");
    await ask("suggest", { q: input.value, s: value, original: dataset.original, ...pair() });
    byId("correct").open = false;
    await translate();
  });

  whenTyped(input, translate);
  for (const field of ["glossary", "memory"]) byId(field).addEventListener("change", translate);
  source.addEventListener("change", showLanguages);
  for (const select of [source, target]) select.addEventListener("change", translate);
  byId("file").accept = settings.supportedFilesFormat.join(",");
  byId("file").addEventListener("change", latest((signal) => translateFiles({ ...pair(), glossary: glossary() }, signal)));
  byId("save").addEventListener("click", saveCorrection);
  showLanguages();

  return async (signal) => {
    examples = await ask("page/examples", {}, signal);
    showLanguages();
    await translate();
  };
}

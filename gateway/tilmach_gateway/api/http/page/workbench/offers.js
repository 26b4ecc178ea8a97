// Offers how the translation may go on from the caret.

import { html, inLanguage, note, show } from "../dom.js";
import { errorWords } from "../errors.js";
import { ask } from "../server.js";
import { say } from "../texts.js";
import { withoutTags } from "./marks.js";

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const ENTITIES = { lt: "<", gt: ">", amp: "&" };
const unescaped = (text) => text.replace(/&(lt|gt|amp);/g, (_, name) => ENTITIES[name]);

// A button has room for a few words, so an offer that begins like the best one is shown from the word that differs.
function distinctPart(offer, best, language) {
  const words = [...new Intl.Segmenter(language, { granularity: "word" }).segment(offer)];
  const differing = words.find(({ index, segment }) => !best.startsWith(segment, index));
  return differing && offer.slice(0, differing.index).trim() ? `…${offer.slice(differing.index)}` : offer;
}

// One row's offers, from when its field gets the focus until it loses it.
export class Offers {
  #header;
  #source;
  #field;
  #list;
  #changed;
  #calls = new AbortController();
  #wholes = []; // each offer with the words before it, so that it outlasts keys that agree with it
  #chosen = 0;
  #answered = null; // the prefix of the last call
  #isAsking = false;
  #failure = null;
  #dismissedAt = null;
  #hasTyped;
  #isFinished;

  // `list` is where the offers are shown as buttons. `changed` is called when they change.
  constructor({ header, source, field, list, isEdited, isFinished, changed }) {
    [this.#header, this.#source, this.#field, this.#list] = [header, source, field, list];
    [this.#hasTyped, this.#isFinished, this.#changed] = [isEdited, isFinished, changed];
  }

  close() {
    this.#calls.abort();
    this.#field.showOffer();
    show(this.#list);
  }

  typed() {
    [this.#hasTyped, this.#dismissedAt] = [true, null];
    this.update();
  }

  // The first call is made even if nothing is to be offered yet, since it prepares the sentence.
  update() {
    const { prefix } = this.#place();
    const wanted = this.#isWanted() ? prefix : (this.#answered ?? "");
    if (wanted !== this.#answered && !this.#field.isComposing) this.#ask(wanted);
    this.#show();
  }

  get current() {
    const offers = this.#offers();
    return offers[this.#chosen % offers.length];
  }

  get isInline() {
    return this.current !== undefined && this.#place().rest === "";
  }

  // Tags that follow the caret stay if no words do. Otherwise the offer replaces the rest.
  take(offer = this.current) {
    const { caret, rest, restWords } = this.#place();
    this.#field.insert(offer, caret, restWords ? caret + rest.length : caret);
  }

  takeWord() {
    const words = [...new Intl.Segmenter(this.#header.target, { granularity: "word" }).segment(this.current)];
    const first = words.find(({ segment }) => segment.trim()) ?? words.at(-1);
    this.#field.insert(this.current.slice(0, first.index + first.segment.length));
  }

  choose(step) {
    const count = this.#offers().length;
    this.#chosen = ((this.#chosen % count) + count + step) % count;
    this.#show();
  }

  dismiss() {
    this.#dismissedAt = this.#place().caret;
    this.#show();
  }

  #place() {
    const { value, selectionStart: caret } = this.#field.area;
    const rest = value.slice(caret);
    const words = (text) => withoutTags(text, this.#source.tags);
    return { caret, rest, prefix: words(value.slice(0, caret)), restWords: words(rest).trim() };
  }

  // A row that is only being read gets no offer, so Tab moves on from it.
  #isWanted() {
    const { caret, rest } = this.#place();
    if (this.#field.isComposing || this.#field.selected || caret === this.#dismissedAt) return false;
    return this.#hasTyped || this.#field.value === "" || (rest !== "" && !this.#isFinished);
  }

  #offers() {
    if (!this.#isWanted()) return [];
    const { prefix, restWords } = this.#place();
    const fitting = this.#wholes.filter((whole) => whole.startsWith(prefix)).map((whole) => whole.slice(prefix.length));
    // If the best is what stands there already, lesser ones would only be in the way.
    return fitting[0]?.trim() === restWords ? [] : fitting.filter((offer) => offer.trim() && offer.trim() !== restWords);
  }

  // One call at a time, and none is broken off, since its work serves the next.
  async #ask(prefix) {
    if (this.#isAsking) return;
    const { source, target, memory, isHtml } = this.#header;
    const { signal } = this.#calls;
    const fields = { q: this.#source.raw, context: this.#source.context, source, target, memory, format: isHtml ? "html" : "text" };
    this.#isAsking = true;
    try {
      const { completions } = await ask("complete", { ...fields, prefix: isHtml ? escaped(prefix) : prefix }, { signal });
      this.#keep(completions.map((offer) => prefix + (isHtml ? unescaped(offer) : offer)));
      this.#failure = null;
    } catch (error) {
      this.#failure = error;
    }
    [this.#isAsking, this.#answered] = [false, prefix];
    if (!signal.aborted) this.update();
  }

  // An offer that the translator chose stays first while they follow it.
  #keep(wholes) {
    const chosen = this.#chosen > 0 && this.current !== undefined ? [this.#place().prefix + this.current] : [];
    [this.#wholes, this.#chosen] = [[...new Set([...chosen, ...wholes])].slice(0, Math.max(wholes.length, 1)), 0];
  }

  #show() {
    const [offers, current, { caret, rest, restWords }] = [this.#offers(), this.current, this.#place()];
    this.#field.showOffer(current === undefined ? {} : { ghost: rest ? "" : current, replaced: restWords ? caret : null });
    const { target } = this.#header;
    const choice = (offer) => {
      const attributes = { type: "button", class: "wb-offer", tabindex: -1, title: offer, "aria-current": offer === current, ...inLanguage(target) };
      return html("button", { ...attributes, click: () => this.take(offer) }, offer === current ? offer : distinctPart(offer, offers[0], target));
    };
    if (offers.length > 0) show(this.#list, restWords && note(say("workbench.offerReplaces")), offers.map(choice));
    else if (this.#failure) show(this.#list, note(say("workbench.noOffers"), " ", errorWords(this.#failure)));
    else show(this.#list, !this.#hasTyped && !this.#isFinished && note(say("workbench.offerHint")));
    this.#changed();
  }
}

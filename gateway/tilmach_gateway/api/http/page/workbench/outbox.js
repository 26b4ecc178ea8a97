// Edits on their way to the server. Each stays in the browser's storage until the server has it.

import { failureOf } from "../server.js";

const [PAUSE_MS, RETRY_MS] = [300, 2000];
const MOST_AT_ONCE = 50;

// Tells this tab's edits from those of any other.
const editor = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
let serial = 0;

const prefixOf = (document) => `tilmach.edit.${document}.`;

// Returns undefined where the storage is full or forbidden.
function withStorage(work) {
  try {
    return work(localStorage) ?? true;
  } catch {
    return undefined;
  }
}

const storedKeys = (document) => withStorage((storage) => Object.keys(storage).filter((key) => key.startsWith(prefixOf(document)))) ?? [];

export const hasUnsentEdits = (document) => storedKeys(document).length > 0;

export function forgetEdits(document) {
  for (const key of storedKeys(document)) localStorage.removeItem(key);
}

export class Outbox {
  edits = new Map(); // by row
  refusals = new Map(); // why a row could not be confirmed
  failure = null; // of the last try
  #session;
  #timer;
  #sending = Promise.resolve();

  constructor(session) {
    this.#session = session;
  }

  // Takes up what a closed tab left. If that tab is still open, the server gets it twice, which does no harm.
  recover() {
    for (const key of storedKeys(this.#session.header.id)) {
      const edit = withStorage((storage) => JSON.parse(storage.getItem(key)));
      if (this.#session.row(edit?.row)) this.edits.set(edit.row, edit);
    }
    this.flush();
  }

  // `action` is "type", "confirm" or "unconfirm". `seen` is the row's last edit that the person knows of.
  add(row, text, action, seen = row.target.edit ?? "") {
    const earlier = this.edits.get(row.number);
    const base = earlier?.base ?? seen;
    this.#put({ row: row.number, text: text.toWellFormed?.() ?? text, action, base, hasConflict: earlier?.hasConflict });
  }

  keepMine(row) {
    this.#put({ ...this.edits.get(row.number), base: row.target.edit ?? "", hasConflict: false });
  }

  takeTheirs(row) {
    this.#drop(this.edits.get(row.number));
    this.#changed([row.number]);
  }

  // Sends what waits, one call at a time so that edits arrive in order.
  flush() {
    clearTimeout(this.#timer);
    this.#sending = this.#sending.then(() => this.#sendAll());
    return this.#sending;
  }

  get waiting() {
    return [...this.edits.values()].filter((edit) => !edit.hasConflict);
  }

  #put(fields) {
    const earlier = this.edits.get(fields.row);
    if (earlier) this.#drop(earlier);
    const edit = { ...fields, id: `${editor}:${++serial}` };
    this.edits.set(edit.row, edit);
    this.refusals.delete(edit.row);
    edit.isStored = withStorage((storage) => storage.setItem(this.#key(edit), JSON.stringify({ ...edit, isStored: true })));
    this.#sendIn(edit.action === "type" ? PAUSE_MS : 0);
    this.#changed([edit.row]);
  }

  #drop(edit) {
    this.edits.delete(edit.row);
    withStorage((storage) => storage.removeItem(this.#key(edit)));
  }

  #key(edit) {
    return `${prefixOf(this.#session.header.id)}${edit.row}.${edit.id}`;
  }

  #sendIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), milliseconds);
  }

  #changed(numbers) {
    this.#session.tell("rows", numbers);
    this.#session.tell("saving");
  }

  async #sendAll() {
    try {
      for (let left = this.waiting.map((edit) => edit.row); left.length > 0; left = left.slice(MOST_AT_ONCE)) {
        await this.#send(left.slice(0, MOST_AT_ONCE).flatMap((number) => this.edits.get(number) ?? []));
      }
      this.failure = null;
    } catch (error) {
      this.failure = error;
      // A document that is opened again takes its edits up from the storage.
      if (error.status !== 404 && !this.#session.isClosed) this.#sendIn(RETRY_MS);
    }
    this.#session.tell("saving");
  }

  async #send(edits) {
    const { conflicts, refusals } = await this.#session.exchange("edit", { edits });
    for (const sent of edits) {
      const now = this.edits.get(sent.row);
      if (conflicts.includes(sent.row)) {
        if (now?.base === sent.base) now.hasConflict = true;
      } else if (now === sent) {
        this.#drop(sent);
        if (refusals[sent.row]) this.refusals.set(sent.row, failureOf(refusals[sent.row], 400));
      } else if (now?.base === sent.base) now.base = sent.id;
    }
    this.#changed(edits.map((edit) => edit.row));
    const taught = edits.filter(({ row, action }) => action !== "type" && !conflicts.includes(row) && !refusals[row]);
    if (taught.length > 0) this.#session.tell("learnt", taught.map((edit) => edit.row));
  }
}

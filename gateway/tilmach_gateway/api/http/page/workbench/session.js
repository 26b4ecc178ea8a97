// An open document: its rows as the server last gave them, under the edits that it has yet to take.

import { ask, brokenOff, send } from "../server.js";
import { Outbox } from "./outbox.js";

const UNTOUCHED = ["none", "machine", "memory", "correction"];
const FINISHED = ["file", "confirmed"];
const BREAKING = {
  tags: ["missing_tag", "misplaced_tag"],
  placeholders: ["missing_placeholder", "new_placeholder", "placeholder_order"],
};

export class Session {
  rows = [];
  isClosed = false;
  #listeners = { rows: [], saving: [], learnt: [] };

  static async open(id, memory, signal) {
    const session = new Session();
    session.header = { id, memory, revision: 0 };
    session.outbox = new Outbox(session);
    await session.exchange("rows", {}, { signal });
    session.outbox.recover();
    return session;
  }

  // "rows" gets the numbers of rows that changed, "learnt" those of rows that were confirmed.
  on(event, listener) {
    this.#listeners[event].push(listener);
  }

  tell(event, ...values) {
    if (!this.isClosed) for (const listener of this.#listeners[event]) listener(...values);
  }

  #fields(fields) {
    return { document: this.header.id, memory: this.header.memory, ...fields };
  }

  ask(name, fields, options) {
    return ask(`page/documents/${name}`, this.#fields(fields), options);
  }

  download() {
    return send("page/documents/download", this.#fields({}));
  }

  async picture(page) {
    return (await send("page/documents/picture", this.#fields({ page }))).blob().catch(brokenOff);
  }

  // Every reply has all that changed since the last one, whoever changed it. Replies may overtake one another.
  async exchange(name, fields, options) {
    const reply = await this.ask(name, { since: this.header.revision, ...fields }, options);
    if (reply.header.revision >= this.header.revision) this.header = reply.header;
    const news = reply.rows.filter((row) => row.revision > (this.row(row.number)?.revision ?? 0));
    for (const row of news) this.rows[row.number - 1] = row;
    if (news.length > 0) this.tell("rows", news.map((row) => row.number));
    return reply;
  }

  row(number) {
    return this.rows[number - 1];
  }

  text(row) {
    return this.outbox.edits.get(row.number)?.text ?? row.target.text;
  }

  origin(row) {
    return this.outbox.edits.has(row.number) ? "edited" : row.target.origin;
  }

  isUntouched(row) {
    return UNTOUCHED.includes(this.origin(row));
  }

  isFinished(row) {
    return FINISHED.includes(this.origin(row));
  }

  // Why the downloaded file would be the worse for it. The file's own translations are not rewritten.
  faults(row) {
    const origin = this.origin(row);
    if (this.outbox.edits.get(row.number)?.hasConflict) return ["conflicts"];
    if (!this.text(row).trim()) return [origin === "none" ? "waiting" : "empty"];
    if (["file", "draft"].includes(origin)) return [];
    return Object.keys(BREAKING).filter((fault) => row.target.problems?.some(({ kind }) => BREAKING[fault].includes(kind)));
  }

  needsFixing(row) {
    return this.faults(row).length > 0;
  }
}

// Has the machine translate the rows that nobody has touched: those in sight first, and then the rest.

import { isPassing } from "../errors.js";
import { ask } from "../server.js";
import { pause } from "./shared.js";

const [NEAR_BATCH, FAR_BATCH] = [6, 32];
const [IDLE_MS, RETRY_MS, REFUSED_MS] = [3000, 2000, 15_000];
const TYPING_MS = 1500; // after a key, in which completion has the services to itself
const MOST_RETRIES = 3; // of a row that stays degraded although every service is said to be up

export const isDegraded = ({ target }) => Boolean(target.missingServices) || (target.problems ?? []).some(({ kind }) => kind === "failed");

export class Machine {
  failure = null;
  lastKey = 0;
  #session;
  #inSight;
  #report;
  #stale = new Set(); // rows that were translated before something was learnt
  #busy = new Set();
  #retries = new Map();
  #wake = () => {};

  // `inSight` gives the numbers of the rows that the translator will come to first.
  constructor(session, inSight, report) {
    [this.#session, this.#inSight, this.#report] = [session, inSight, report];
    session.on("learnt", (numbers) => this.refreshBelow(Math.min(...numbers)));
  }

  start() {
    this.#keepUp(() => this.#near());
    this.#keepUp(() => this.#far());
  }

  look() {
    this.#wake();
  }

  // Each is translated again when it comes into sight, so a confirmation costs the same in any document.
  refreshBelow(number) {
    for (let below = number + 1; below <= this.#session.rows.length; below++) this.#stale.add(below);
    this.look();
  }

  // Translates the rows that are still waiting, without the usual pauses.
  async finish() {
    const waiting = this.#session.rows.filter((row) => this.#session.origin(row) === "none");
    while (waiting.length > 0) await this.#translate(waiting.splice(0, FAR_BATCH));
  }

  async #keepUp(step) {
    while (!this.#session.isClosed) {
      try {
        await step();
      } catch (error) {
        this.#fail(error);
        await pause(isPassing(error) ? RETRY_MS : REFUSED_MS);
      }
    }
  }

  #fail(error) {
    if (error?.message === this.failure?.message) return;
    this.failure = error;
    this.#report();
  }

  #isFree(row) {
    return this.#session.isUntouched(row) && !this.#busy.has(row.number);
  }

  async #near() {
    const rows = this.#inSight().map((number) => this.#session.row(number));
    const due = rows.filter((row) => this.#isFree(row) && (row.target.origin === "none" || this.#stale.has(row.number)));
    if (due.length > 0) await this.#translate(due.slice(0, NEAR_BATCH));
    else await Promise.race([pause(IDLE_MS), new Promise((done) => (this.#wake = done))]);
  }

  async #far() {
    if (this.#busy.size > 0 || Date.now() - this.lastKey < TYPING_MS) return pause(TYPING_MS / 10);
    const free = this.#session.rows.filter((row) => this.#isFree(row));
    const waiting = free.filter((row) => row.target.origin === "none");
    if (waiting.length > 0) return this.#translate(waiting.slice(0, FAR_BATCH));
    const degraded = free.filter((row) => isDegraded(row) && (this.#retries.get(row.number) ?? 0) < MOST_RETRIES);
    if (degraded.length > 0 && (await ask("health", {}, { method: "GET" })).status === "ok") {
      const batch = degraded.slice(0, FAR_BATCH);
      await this.#translate(batch);
      for (const { number } of batch) this.#retries.set(number, (this.#retries.get(number) ?? 0) + 1);
      if (!batch.some(({ number }) => isDegraded(this.#session.row(number)))) return undefined;
    }
    await pause(IDLE_MS);
    // With nothing to translate, it fetches what other tabs and colleagues have changed.
    if (!document.hidden && !this.#session.isClosed) await this.#session.exchange("rows");
    return this.#fail(null);
  }

  async #translate(rows) {
    const numbers = rows.map((row) => row.number);
    const wereStale = numbers.filter((number) => this.#stale.delete(number));
    for (const number of numbers) this.#busy.add(number);
    try {
      await this.#session.exchange("translate", { rows: numbers });
      this.#fail(null);
    } catch (error) {
      for (const number of wereStale) this.#stale.add(number);
      throw error;
    } finally {
      for (const number of numbers) this.#busy.delete(number);
    }
  }
}

/**
 * A job queue with priorities and retries, on a simulated clock.
 * Run this file to print the events of a sample run as JSON Lines.
 */
'use strict';

const { EventEmitter } = require('node:events');

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

const DEFAULT_RETRY = Object.freeze({
  attempts: 4,
  baseMs: 250,
  capMs: 30_000,
});

/**
 * Convert a duration such as "1h30m" to milliseconds.
 * @param {string} text
 * @returns {number}
 */
function parseDuration(text) {
  if (!/^(\d+(ms|s|m|h))+$/.test(text)) {
    throw new RangeError(`not a duration: "${text}"`);
  }
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/(\d+)(ms|s|m|h)/g)) {
    total += Number(amount) * UNIT_MS[unit];
  }
  return total;
}

/** The wait after a failed attempt: it doubles each time and never exceeds the cap. */
const backoff = (attempt, { baseMs, capMs } = DEFAULT_RETRY) => {
  const factor = 2 ** (attempt - 1);
  return Math.min(baseMs, capMs) * factor;
};

/** A binary heap that yields its smallest item first. */
class Heap {
  #items = [];
  #compare;

  constructor(compare) {
    this.#compare = compare;
  }

  get size() {
    return this.#items.length;
  }

  push(item) {
    const items = this.#items;
    let at = items.push(item) - 1;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      if (this.#compare(items[parent], items[at]) <= 0) break;
      [items[parent], items[at]] = [items[at], items[parent]];
      at = parent;
    }
  }

  /** Remove the smallest item, or return undefined when there is none. */
  pop() {
    const items = this.#items;
    const top = items[0];
    const last = items.pop();
    if (items.length === 0) return top;
    items[0] = last;
    for (let at = 0; ; ) {
      let least = at;
      for (const child of [2 * at + 1, 2 * at + 2]) {
        if (child < items.length && this.#compare(items[child], items[least]) < 0) {
          least = child;
        }
      }
      if (least === at) return top;
      [items[least], items[at]] = [items[at], items[least]];
      at = least;
    }
  }
}

/** Runs jobs by due time, then priority, then arrival. Emits "event" for each attempt. */
class Scheduler extends EventEmitter {
  #queue = new Heap((a, b) => a.due - b.due || b.priority - a.priority || a.id - b.id);
  #nextId = 1;

  constructor(retry = {}) {
    super();
    this.retry = { ...DEFAULT_RETRY, ...retry };
    this.now = 0;
  }

  /**
   * Queue a job.
   * @param {string} name
   * @param {(attempt: number) => unknown} work Throws or rejects to ask for a retry.
   * @returns {number} The job's id.
   */
  add(name, work, { delay = '0ms', priority = 0 } = {}) {
    const id = this.#nextId++;
    const due = this.now + parseDuration(delay);
    this.#queue.push({ id, name, work, due, priority, attempt: 1 });
    return id;
  }

  /** Run until the queue is empty. Resolves to the names of the jobs that were given up. */
  async drain() {
    const abandoned = [];
    while (this.#queue.size > 0) {
      const job = this.#queue.pop();
      this.now = Math.max(this.now, job.due);
      try {
        await job.work(job.attempt);
        this.#report(job, 'done');
      } catch (error) {
        if (job.attempt >= this.retry.attempts) {
          abandoned.push(job.name);
          this.#report(job, 'abandoned', error.message);
          continue;
        }
        this.#report(job, 'retrying', error.message);
        const due = this.now + backoff(job.attempt, this.retry);
        this.#queue.push({ ...job, due, attempt: job.attempt + 1 });
      }
    }
    return abandoned;
  }

  #report({ id, name, priority, attempt }, state, reason) {
    this.emit('event', { at_ms: this.now, id, name, priority, attempt, state, reason });
  }
}

async function main() {
  const scheduler = new Scheduler({ attempts: 2 });
  scheduler.on('event', (event) => console.log(JSON.stringify(event)));
  const kinds = ['thumbnail', 'invoice', 'reindex'];
  for (let n = 1; n <= 150; n++) {
    const work = (attempt) => {
      if (n === 83) throw new Error('template invoice-v2 is missing');
      if (n % 40 === 0 && attempt === 1) throw new Error('storage busy');
    };
    scheduler.add(`${kinds[(n + 2) % 3]}-${n}`, work, { delay: `${(n * 7) % 90}s`, priority: n % 4 });
  }
  await scheduler.drain();
}

if (require.main === module) main();

module.exports = { Heap, Scheduler, backoff, parseDuration };

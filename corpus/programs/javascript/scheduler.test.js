'use strict';

const assert = require('node:assert/strict');
const { describe, it } = require('node:test');
const { Heap, Scheduler, backoff, parseDuration } = require('./scheduler');

describe('parseDuration', () => {
  for (let minutes = 0; minutes < 60; minutes += 3) {
    it(`reads 1h${minutes}m`, () => {
      assert.equal(parseDuration(`1h${minutes}m`), (60 + minutes) * 60_000);
    });
  }

  it('throws an error without a unit', () => {
    assert.throws(() => parseDuration('15'), RangeError);
  });
});

describe('backoff', () => {
  it('doubles', () => {
    assert.deepEqual([1, 2, 3].map((n) => backoff(n)), [250, 500, 1000]);
  });

  it('never exceeds the cap', () => {
    assert.equal(backoff(10), 30_000);
  });
});

describe('Heap', () => {
  for (let size = 1; size <= 20; size++) {
    it(`sorts a list of ${size}`, () => {
      const numbers = Array.from({ length: size }, (_, n) => (n * 37) % 11);
      const heap = new Heap((a, b) => a - b);
      numbers.forEach((n) => heap.push(n));
      assert.deepEqual(numbers.map(() => heap.pop()), numbers.sort((a, b) => a - b));
    });
  }
});

describe('Scheduler', () => {
  it('gives up after the last attempt', async () => {
    const scheduler = new Scheduler({ attempts: 3 });
    scheduler.add('upload', () => Promise.reject(new Error('offline')));
    assert.deepEqual(await scheduler.drain(), ['upload']);
    assert.equal(scheduler.now, 750);
  });
});

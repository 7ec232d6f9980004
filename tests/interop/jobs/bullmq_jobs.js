// BullMQ, with its stream of events. Its jobs do what diary.py describes.
'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const { Queue, QueueEvents, Worker } = require('bullmq');

const connection = { host: '127.0.0.1', port: Number(process.env.REDIS_PORT) };

function note(event) {
  fs.appendFileSync(process.env.JOB_DIARY, `${event} ${Date.now() / 1000}\n`);
  const words = fs.readFileSync(process.env.JOB_DIARY, 'utf8').split(/\s/);
  return words.filter((word) => word === event).length;
}

async function perform({ name }) {
  const isFirstAttempt = note(`${name}:started`) === 1;
  if (isFirstAttempt && name === 'flaky') throw new Error('the first attempt fails');
  if (isFirstAttempt && name === 'stuck') await new Promise(() => {});
  note(`${name}:finished`);
  return { name };
}

async function send(words) {
  const queue = new Queue('jobs', { connection });
  const events = new QueueEvents('jobs', { connection });
  await events.waitUntilReady();
  const jobs = await queue.addBulk(
    words.map((word) => {
      const [name, delay] = word.split('=');
      return { name, data: {}, opts: { delay: 1000 * delay, attempts: 2, backoff: 100 } };
    }),
  );
  for (const job of jobs.filter(({ name }) => name !== 'stuck')) {
    assert.deepStrictEqual(await job.waitUntilFinished(events), { name: job.name });
  }
  await Promise.all([queue.close(), events.close()]);
}

if (process.argv[2] === 'work') {
  const options = { connection, lockDuration: 2000, stalledInterval: 500 };
  new Worker('jobs', perform, options).on('error', (error) => {
    throw error;
  });
} else {
  send(process.argv.slice(3));
}

// Publishes or consumes with amqplib for test_amqplib.py. Reads one JSON request from standard
// input and prints one JSON result. Bytes travel as {"$bytes": "<base64>"}.
'use strict';

const fs = require('node:fs');
const amqplib = require('amqplib');

const actions = {
  // Returns the messages that came back unroutable, once all are confirmed.
  async publish(channel, { queue, messages }) {
    const returned = [];
    channel.on('return', (message) => returned.push(describe(message)));
    for (const { body, properties } of messages) {
      channel.sendToQueue(queue, body, { ...properties, mandatory: true });
    }
    await channel.waitForConfirms();
    return returned;
  },

  async consume(channel, { queue, count }) {
    await channel.prefetch(10);
    const received = [];
    await new Promise((resolve, reject) => {
      const take = (message) => {
        channel.ack(message);
        if (received.push(describe(message)) === count) resolve();
      };
      channel.on('error', reject);
      channel.consume(queue, take).catch(reject);
    });
    return received;
  },
};

function describe({ content, properties }) {
  return { body: content, properties };
}

function readBytes(_key, value) {
  return value?.$bytes === undefined ? value : Buffer.from(value.$bytes, 'base64');
}

// `value` has already been through the buffer's own toJSON.
function writeBytes(key, value) {
  return Buffer.isBuffer(this[key]) ? { $bytes: this[key].toString('base64') } : value;
}

async function main() {
  const request = JSON.parse(fs.readFileSync(0, 'utf8'), readBytes);
  const connection = await amqplib.connect(request.url);
  try {
    const channel = await connection.createConfirmChannel();
    if (request.declare) await channel.assertQueue(request.queue);
    const result = await actions[request.action](channel, request);
    await channel.close();
    console.log(JSON.stringify({ result }, writeBytes));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  } finally {
    await connection.close();
  }
}

main();

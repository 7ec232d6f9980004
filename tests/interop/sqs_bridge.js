// Makes SQS calls with the AWS SDK for JavaScript. See `Bridged` in sqs_clients.py.
'use strict';

const readline = require('node:readline');
const sdk = require('@aws-sdk/client-sqs');

const clients = new Map();

function clientFor(endpoint, region, [accessKeyId, secretAccessKey]) {
  const name = JSON.stringify([endpoint, accessKeyId, secretAccessKey]);
  if (!clients.has(name)) {
    const credentials = { accessKeyId, secretAccessKey };
    clients.set(name, new sdk.SQSClient({ endpoint, region, credentials, maxAttempts: 1 }));
  }
  return clients.get(name);
}

async function answer([endpoint, region, key, action, parameters]) {
  try {
    const command = new sdk[`${action}Command`](parameters);
    const { $metadata, ...result } = await clientFor(endpoint, region, key).send(command);
    return { result };
  } catch (error) {
    return { error: [error.Code ?? `no code in ${error.name}`, error.$metadata?.httpStatusCode ?? 0, error.message] };
  }
}

const revive = (_, value) => (value?.$bytes === undefined ? value : Buffer.from(value.$bytes, 'base64'));

function replace(key, value) {
  const original = this[key];
  return original instanceof Uint8Array ? { $bytes: Buffer.from(original).toString('base64') } : value;
}

async function main() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await answer(JSON.parse(line, revive)), replace));
  }
  for (const client of clients.values()) client.destroy();
}

main();

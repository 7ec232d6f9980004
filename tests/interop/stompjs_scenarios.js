// STOMP over WebSocket with @stomp/stompjs. Each scenario has a queue of its own.
'use strict';

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { EventEmitter, on, once } = require('node:events');
const { Client, Versions } = require('@stomp/stompjs');

// Node has none of its own before version 22.
globalThis.WebSocket = require('ws');

const EVERY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte);

class Peer extends EventEmitter {
  constructor(url) {
    super();
    this.url = url;
    this.queue = `/queue/${randomUUID()}`;
  }

  async connect(options) {
    this.client = new Client({
      brokerURL: this.url,
      reconnectDelay: 0,
      onConnect: (frame) => this.emit('connected', frame),
      onStompError: (frame) => this.emit('refused', frame),
      onWebSocketClose: () => this.emit('closed'),
      onHeartbeatReceived: () => this.emit('beat'),
      ...options,
    });
    this.client.activate();
    return (await once(this, 'connected'))[0];
  }

  // `act` is given the header that asks for a receipt.
  confirmed(act) {
    const receipt = randomUUID();
    return new Promise((resolve) => {
      this.client.watchForReceipt(receipt, resolve);
      act({ receipt });
    });
  }

  send(message) {
    return this.confirmed((receipt) =>
      this.client.publish({ destination: this.queue, ...message, headers: { ...message.headers, ...receipt } }),
    );
  }

  // Returns a function that gives the next message.
  subscribe(headers) {
    const event = randomUUID();
    const arrivals = on(this, event);
    this.client.subscribe(this.queue, (message) => this.emit(event, message), headers);
    return async () => (await arrivals.next()).value[0];
  }
}

const scenarios = {
  async everyVersion(peer) {
    for (const version of ['1.0', '1.1', '1.2']) {
      const connected = await peer.connect({ stompVersions: new Versions([version]) });
      assert.equal(connected.headers.version, version);
      assert.equal(peer.client.webSocket.protocol, `v${version.replace('.', '')}.stomp`);
      await peer.send({ body: `héllo ${version} 🙂`, headers: { note: 'größe' } });
      const message = await peer.subscribe()();
      assert.deepEqual([message.body, message.headers.note], [`héllo ${version} 🙂`, 'größe']);
      await peer.client.deactivate();
    }
  },

  async binaryBodies(peer) {
    await peer.connect();
    const take = peer.subscribe();
    const large = Uint8Array.from({ length: 300_000 }, (_, index) => index % 251);
    for (const binaryBody of [EVERY_BYTE, new Uint8Array(0), large]) {
      await peer.send({ binaryBody });
      assert.deepEqual((await take()).binaryBody, binaryBody);
    }
  },

  async framesSplitOverMessages(peer) {
    await peer.connect({ splitLargeFrames: true, maxWebSocketChunkSize: 7 });
    const body = 'long text '.repeat(500);
    await peer.send({ body });
    assert.equal((await peer.subscribe()()).body, body);
  },

  async acksAndTransactions(peer) {
    await peer.connect();
    const dropped = peer.client.begin();
    peer.client.publish({ destination: peer.queue, body: 'dropped', headers: { transaction: dropped.id } });
    dropped.abort();
    for (const body of ['done', 'refused', 'held']) await peer.send({ body });
    const take = peer.subscribe({ ack: 'client-individual' });
    const [done, refused] = [await take(), await take(), await take()];
    await peer.confirmed((receipt) => done.ack(receipt));
    refused.nack();
    const again = await take();
    assert.equal(again.body, 'refused');
    await peer.confirmed((receipt) => again.ack(receipt));
    await peer.client.deactivate({ force: true });
    await peer.connect();
    const held = await peer.subscribe()();
    assert.deepEqual([held.body, held.headers.redelivered], ['held', 'true']);
  },

  async heartBeatsKeepAnIdleConnection(peer) {
    const connected = await peer.connect({ heartbeatIncoming: 500, heartbeatOutgoing: 500 });
    assert.equal(connected.headers['heart-beat'], '500,500');
    // Longer than the two intervals after which either side gives up.
    const start = Date.now();
    while (Date.now() - start < 1200) await once(peer, 'beat');
    await peer.send({ body: 'still here' });
  },

  async anErrorArrivesBeforeTheClose(peer) {
    await peer.connect();
    const ending = Promise.all([once(peer, 'refused'), once(peer, 'closed')]);
    peer.client.publish({ destination: '/exchange/missing/key', body: '' });
    const [[error]] = await ending;
    assert.match(error.headers.message + error.body, /missing/);
  },
};

require('./scenario_runner')(scenarios, (url) => new Peer(url));

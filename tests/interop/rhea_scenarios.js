// Artemis's dialect with rhea. Each scenario has a connection and a name of its own.
'use strict';

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { on, once } = require('node:events');
const rhea = require('rhea');

const queue = (address, more) => ({ address, capabilities: ['queue'], ...more });
const topic = (address, more) => ({ address, capabilities: ['topic'], ...more });

class Peer {
  constructor(connection) {
    this.connection = connection;
    this.name = `q-${randomUUID()}`;
  }

  async send(target, ...messages) {
    const sender = this.connection.open_sender({ target });
    const accepted = on(sender, 'accepted');
    await once(sender, 'sendable');
    for (const message of messages) sender.send(message);
    for (const _ of messages) await accepted.next();
  }

  async receiver(source, options) {
    const link = this.connection.open_receiver({ source, autoaccept: false, credit_window: 0, ...options });
    const arrivals = on(link, 'message');
    await once(link, 'receiver_open');
    link.take = async () => {
      link.add_credit(1);
      return (await arrivals.next()).value[0];
    };
    link.bodies = async (count) => {
      const taken = [];
      while (taken.length < count) {
        const { message, delivery } = await link.take();
        delivery.accept();
        taken.push(message.body);
      }
      return taken;
    };
    return link;
  }
}

const scenarios = {
  async many_messages_keep_their_order(peer) {
    const numbers = [...Array(500).keys()];
    await peer.send(queue(peer.name), ...numbers.map((body) => ({ body, durable: true })));
    assert.deepEqual(await (await peer.receiver(queue(peer.name))).bodies(500), numbers);
  },

  async a_large_message_spans_frames(peer) {
    const body = rhea.message.data_section(Buffer.alloc(1000000, 'abc'));
    await peer.send(queue(peer.name), { body });
    assert.ok((await (await peer.receiver(queue(peer.name))).bodies(1))[0].content.equals(body.content));
  },

  async a_drain_uses_up_the_credit(peer) {
    const receiver = await peer.receiver(queue(peer.name));
    receiver.add_credit(5);
    receiver.drain_credit();
    await once(receiver, 'receiver_drained');
    assert.equal(receiver.credit, 0);
  },

  async a_second_settler_is_answered(peer) {
    await peer.send(queue(peer.name), { body: 1 });
    const receiver = await peer.receiver(queue(peer.name), { rcv_settle_mode: 1 });
    assert.equal(receiver.rcv_settle_mode, 1);
    (await receiver.take()).delivery.accept();
    await once(receiver, 'settled');
  },

  async failures_are_counted_up_to_dlq(peer) {
    await peer.send(queue(peer.name), { body: 'poison', application_properties: { origin: peer.name } });
    const receiver = await peer.receiver(queue(peer.name));
    for (let count = 0; count < 10; count++) {
      const { message, delivery } = await receiver.take();
      assert.equal(message.delivery_count ?? 0, count);
      delivery.modified({ delivery_failed: true });
    }
    const dead = await peer.receiver(queue('DLQ', { filter: rhea.filter.selector(`origin = '${peer.name}'`) }));
    assert.deepEqual(await dead.bodies(1), ['poison']);
  },

  async a_durable_subscription_is_found_by_its_name(peer) {
    const first = await peer.receiver(topic(peer.name, { durable: 2, expiry_policy: 'never' }), { name: 'sub' });
    first.detach();
    await once(first, 'receiver_close');
    await peer.send(topic(peer.name), { body: 'while away' });
    const second = await peer.receiver(topic(peer.name, { durable: 2, expiry_policy: 'never' }), { name: 'sub' });
    assert.deepEqual(await second.bodies(1), ['while away']);
  },

  async a_shared_subscription_divides_a_topic(peer) {
    const source = topic(peer.name, { capabilities: ['topic', 'shared', 'global'] });
    const members = [await peer.receiver(source, { name: `${peer.name}|1` }), await peer.receiver(source, { name: `${peer.name}|2` })];
    await peer.send(topic(peer.name), { body: 'a' }, { body: 'b' });
    assert.deepEqual([await members[0].bodies(1), await members[1].bodies(1)], [['a'], ['b']]);
  },

  async a_request_is_answered_by_relay_to_a_temporary_queue(peer) {
    const replies = await peer.receiver({ dynamic: true });
    await peer.send({}, { to: replies.source.address, body: 'reply' });
    assert.deepEqual(await replies.bodies(1), ['reply']);
  },

  async browsing_a_schedule_and_a_group(peer) {
    const due = Date.now() + 400;
    await peer.send(queue(peer.name), { body: 'later', group_id: 'g', message_annotations: { 'x-opt-delivery-time': due } }, { body: 'now', group_id: 'g' });
    assert.deepEqual(await (await peer.receiver(queue(peer.name, { distribution_mode: 'copy' }))).bodies(1), ['now']);
    assert.deepEqual(await (await peer.receiver(queue(peer.name))).bodies(2), ['now', 'later']);
    assert.ok(Date.now() >= due);
  },
};

require('./scenario_runner')(scenarios, async (host, port) => {
  const connection = rhea.create_container().connect({ host, port, reconnect: false });
  await once(connection, 'connection_open');
  return new Peer(connection);
});

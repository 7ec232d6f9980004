// Microsoft's Service Bus SDK for JavaScript. The entities are those of CONFIG in service_bus_config.py.
'use strict';

const assert = require('node:assert/strict');

const PATIENCE = { maxWaitTimeInMs: 30000 };
const DEAD_LETTERS = { subQueueType: 'deadLetter' };

const take = async (receiver) => (await receiver.receiveMessages(1, PATIENCE))[0];
const bodies = (messages) => messages.map((message) => message.body);
const peeked = async (receiver) =>
  bodies(await receiver.peekMessages(100, { fromSequenceNumber: require('long').ONE }));

const scenarios = {
  async an_array_is_as_many_messages(client) {
    await client.createSender('q').sendMessages([{ body: 1, subject: 'first' }, { body: { a: 2 } }, { body: 'x'.repeat(200000) }]);
    const receiver = client.createReceiver('q');
    const taken = await receiver.receiveMessages(10, PATIENCE);
    assert.deepEqual(taken.map((it) => it.subject), ['first', undefined, undefined]);
    assert.deepEqual(bodies(taken), [1, { a: 2 }, 'x'.repeat(200000)]);
    assert.deepEqual(taken.map((it) => it.sequenceNumber.toNumber()), [1, 2, 3]);
    await Promise.all(taken.map((it) => receiver.completeMessage(it)));
    assert.deepEqual(await peeked(receiver), []);
  },

  async receive_and_delete_with_a_handler(client) {
    const receiver = client.createReceiver('q', { receiveMode: 'receiveAndDelete' });
    const received = new Promise((processMessage, processError) =>
      receiver.subscribe({ processMessage: async (it) => processMessage(it), processError: async (it) => processError(it.error) }));
    await client.createSender('q').sendMessages({ body: 'once' });
    assert.equal((await received).body, 'once');
    assert.deepEqual(await peeked(receiver), []);
  },

  async an_empty_queue_is_drained(client) {
    assert.deepEqual(await client.createReceiver('q').receiveMessages(5, { maxWaitTimeInMs: 100 }), []);
  },

  async each_settlement_but_complete_changes_properties(client) {
    await client.createSender('q').sendMessages({ body: 'job', applicationProperties: { own: 1, step: 0 } });
    const receiver = client.createReceiver('q');
    await receiver.abandonMessage(await take(receiver), { step: 1 });
    const again = await take(receiver);
    assert.deepEqual([again.deliveryCount, again.applicationProperties], [1, { own: 1, step: 1 }]);
    await receiver.deferMessage(again, { step: 2 });
    const [deferred] = await receiver.receiveDeferredMessages(again.sequenceNumber);
    assert.deepEqual([deferred.state, deferred.applicationProperties.step], ['deferred', 2]);
    await receiver.deadLetterMessage(deferred, { deadLetterReason: 'r', deadLetterErrorDescription: 'd', step: 3 });
    const dead = await take(client.createReceiver('q', DEAD_LETTERS));
    assert.deepEqual([dead.deadLetterReason, dead.deadLetterErrorDescription, dead.applicationProperties.step], ['r', 'd', 3]);
  },

  async a_lock_is_renewed_and_then_lost(client) {
    await client.createSender('brief').sendMessages({ body: 'slow' });
    const [first, second] = [0, 1].map(() => client.createReceiver('brief', { maxAutoLockRenewalDurationInMs: 0 }));
    const message = await take(first);
    const wasUntil = message.lockedUntilUtc;
    assert.ok((await first.renewMessageLock(message)) >= wasUntil);
    assert.equal((await take(second)).deliveryCount, 1);
    await assert.rejects(first.completeMessage(message), { code: 'MessageLockLost' });
    assert.equal((await take(client.createReceiver('brief', DEAD_LETTERS))).deadLetterReason, 'MaxDeliveryCountExceeded');
  },

  async scheduling_and_cancelling(client) {
    const sender = client.createSender('q');
    const [cancelled] = await sender.scheduleMessages([{ body: 'a' }, { body: 'b' }], new Date(Date.now() + 3600000));
    await sender.cancelScheduledMessages(cancelled);
    const receiver = client.createReceiver('q');
    assert.deepEqual((await receiver.peekMessages(5)).map((it) => [it.body, it.state]), [['b', 'scheduled']]);
    const soon = new Date(Date.now() + 300);
    await sender.scheduleMessages({ body: 'soon' }, soon);
    assert.equal((await take(receiver)).body, 'soon');
    assert.ok(new Date() >= soon);
  },

  async sessions_with_state(client) {
    const waiting = client.acceptNextSession('sessions');
    await client.createSender('sessions').sendMessages([1, 2].map((body) => ({ body, sessionId: 's' })));
    const session = await waiting;
    assert.equal(session.sessionId, 's');
    assert.ok(session.sessionLockedUntilUtc > new Date());
    await assert.rejects(client.acceptSession('sessions', 's'), { code: 'SessionCannotBeLocked' });
    await session.completeMessage(await take(session));
    await session.setSessionState({ done: 1 });
    assert.ok((await session.renewSessionLock()) > new Date());
    await session.close();
    const again = await client.acceptSession('sessions', 's');
    assert.deepEqual([await again.getSessionState(), (await take(again)).body], [{ done: 1 }, 2]);
  },

  async a_refused_settlement_does_not_strand_a_sessions_message(client) {
    await client.createSender('sessions').sendMessages({ body: 'job', sessionId: 's' });
    const session = await client.acceptSession('sessions', 's');
    await assert.rejects(session.abandonMessage(await take(session), { big: 'x'.repeat(40000) }), /limit/);
    await session.close();
    assert.equal((await take(await client.acceptSession('sessions', 's'))).body, 'job');
  },

  async duplicate_detection(client) {
    for (const body of ['first', 'again']) await client.createSender('unique').sendMessages({ body, messageId: 'same' });
    assert.deepEqual(await peeked(client.createReceiver('unique')), ['first']);
  },

  async rules_are_added_listed_and_removed(client) {
    const rules = client.createRuleManager('events', 'new');
    const sender = client.createSender('events');
    const names = async () => {
      const listed = [];
      for await (const rule of rules.listRules()) listed.push([rule.name, rule.filter.sqlExpression ?? rule.filter.subject]);
      return listed;
    };
    assert.deepEqual(await names(), [['$Default', '1=1']]);
    await rules.deleteRule('$Default');
    await sender.sendMessages({ body: 'no rule' });
    await rules.createRule('even', { sqlExpression: "[a number] % 2 = 0 AND NOT EXISTS(skip) AND sys.To >= 'm'" });
    await rules.createRule('quoted', { subject: "it's", applicationProperties: { 'a "b"': -1.5 } });
    assert.deepEqual((await names()).map(([name]) => name), ['even', 'quoted']);
    await assert.rejects(rules.createRule('even', { sqlExpression: '1=1' }), { code: 'MessagingEntityAlreadyExists' });
    await assert.rejects(rules.createRule('bad', { sqlExpression: 'a >' }), /syntax error/);
    await assert.rejects(rules.createRule('acts', { sqlExpression: '1=1' }, { sqlExpression: 'SET a = 1' }), /not supported/);
    await sender.sendMessages([
      { body: 'even', to: 'z', applicationProperties: { 'a number': 4 } },
      { body: 'odd', to: 'z', applicationProperties: { 'a number': 3 } },
      { body: 'quoted', subject: "it's", applicationProperties: { 'a "b"': -1.5 } },
    ]);
    assert.deepEqual(await peeked(client.createReceiver('events', 'new')), ['even', 'quoted']);
  },
};

require('./scenario_runner')(scenarios, (connectionString) => {
  const { ServiceBusClient } = require('@azure/service-bus');
  return new ServiceBusClient(connectionString, { retryOptions: { maxRetries: 0 } });
});

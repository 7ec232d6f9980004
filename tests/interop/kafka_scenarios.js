// kafkajs. Each scenario is given a new topic of two partitions and an unused group name.
'use strict';

const assert = require('node:assert/strict');
const { EventEmitter, on, once } = require('node:events');
const { CompressionTypes, ConfigResourceTypes, Kafka, Partitioners, logLevel } = require('kafkajs');

// By default a member notices a rebalance only after a fetch of five seconds.
const QUICK = { heartbeatInterval: 100, maxWaitTimeInMs: 50 };

const text = (bytes) => (bytes === null ? null : bytes.toString());
const values = (messages) => messages.map((it) => text(it.value));
const inPartition = (partition, ...texts) => texts.map((value) => ({ partition, value }));

class Cluster {
  constructor(broker, topic, groupId) {
    this.kafka = new Kafka({ brokers: [broker], logLevel: logLevel.WARN });
    this.topic = topic;
    this.groupId = groupId;
  }

  async producer(options) {
    const producer = this.kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner, ...options });
    await producer.connect();
    return producer;
  }

  async send(messages, options) {
    return (await this.producer()).send({ topic: this.topic, messages, ...options });
  }

  async admin() {
    const admin = this.kafka.admin();
    await admin.connect();
    return admin;
  }

  async consumer(options, runOptions) {
    const consumer = this.kafka.consumer({ groupId: this.groupId, ...options });
    const events = new EventEmitter();
    const arrivals = on(events, 'message');
    let share = [];
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      share = payload.memberAssignment[this.topic] ?? [];
      events.emit('joined');
    });
    consumer.on(consumer.events.CRASH, ({ payload }) => events.emit('error', payload.error));
    consumer.share = async (size) => {
      while (share.length !== size) await once(events, 'joined');
      return share;
    };
    consumer.take = async (count) => {
      const messages = [];
      while (messages.length < count) messages.push((await arrivals.next()).value[0]);
      return messages;
    };
    await consumer.subscribe({ topics: [this.topic], fromBeginning: true });
    const eachMessage = async ({ partition, message }) => events.emit('message', { partition, ...message });
    await consumer.run({ eachMessage, ...runOptions });
    return consumer;
  }
}

const scenarios = {
  async a_record_keeps_its_key_value_headers_and_time(cluster) {
    const timestamp = String(Date.now() - 5000);
    const [report] = await cluster.send([
      { partition: 1, key: 'k', value: 'v', headers: { a: ['1', '2'], b: '' }, timestamp },
      { partition: 1, key: null, value: null },
    ]);
    assert.deepEqual([report.partition, report.baseOffset], [1, '0']);
    const [full, empty] = await (await cluster.consumer()).take(2);
    assert.deepEqual([full.offset, text(full.key), text(full.value), full.timestamp], ['0', 'k', 'v', timestamp]);
    assert.deepEqual([full.headers.a.map(text), text(full.headers.b)], [['1', '2'], '']);
    assert.deepEqual([empty.offset, empty.key, empty.value, empty.headers], ['1', null, null, {}]);
  },

  async gzip_each_acks_and_idempotence_keep_the_order(cluster) {
    const { topic } = cluster;
    const consumer = await cluster.consumer();
    const plain = await cluster.producer();
    for (const acks of [0, 1, -1]) {
      await plain.send({ topic, acks, compression: CompressionTypes.GZIP, messages: inPartition(0, `acks ${acks}`) });
    }
    const idempotent = await cluster.producer({ idempotent: true });
    for (const value of 'ab') await idempotent.send({ topic, messages: inPartition(0, value, value) });
    assert.deepEqual(values(await consumer.take(7)), ['acks 0', 'acks 1', 'acks -1', ...'aabb']);
  },

  async a_producer_creates_its_topic(cluster) {
    const [report] = await cluster.send([{ value: 'a' }], { topic: `${cluster.topic}-new` });
    assert.deepEqual([report.partition, report.baseOffset], [0, '0']);
  },

  async a_group_goes_on_from_its_commit(cluster) {
    const { topic, groupId } = cluster;
    await cluster.send(inPartition(0, ...'abc'));
    const first = await cluster.consumer(QUICK, { autoCommit: false });
    await first.take(3);
    await first.commitOffsets([{ topic, partition: 0, offset: '1', metadata: 'note' }]);
    await first.disconnect();
    const [{ partitions }] = await (await cluster.admin()).fetchOffsets({ groupId, topics: [topic] });
    assert.deepEqual(partitions.find((it) => it.partition === 0), { partition: 0, offset: '1', metadata: 'note' });
    assert.deepEqual(values(await (await cluster.consumer()).take(2)), ['b', 'c']);
  },

  async members_share_the_partitions_and_take_over(cluster) {
    const members = [await cluster.consumer(QUICK), await cluster.consumer(QUICK)];
    const shares = await Promise.all(members.map((it) => it.share(1)));
    await cluster.send([...inPartition(0, '0'), ...inPartition(1, '1')]);
    for (const [n, member] of members.entries()) assert.deepEqual(values(await member.take(1)), [`${shares[n]}`]);
    await members[1].disconnect();
    assert.deepEqual((await members[0].share(2)).sort(), [0, 1]);
  },

  async offsets_are_found_and_records_deleted(cluster) {
    const { topic } = cluster;
    const [admin, now] = [await cluster.admin(), Date.now()];
    await cluster.send([-900, 500, -300].map((shift) => ({ partition: 0, value: 'x', timestamp: now + shift })));
    const first = (partitions) => partitions.find((it) => it.partition === 0);
    assert.equal(first(await admin.fetchTopicOffsetsByTimestamp(topic, now - 300)).offset, '1');
    await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '2' }] });
    assert.deepEqual(first(await admin.fetchTopicOffsets(topic)), { partition: 0, offset: '3', high: '3', low: '2' });
  },

  async topics_are_administered(cluster) {
    const { topic } = cluster;
    const admin = await cluster.admin();
    assert.equal(await admin.createTopics({ topics: [{ topic }] }), false);
    assert.equal(await admin.createTopics({ topics: [{ topic: `${topic}-new` }], waitForLeaders: false }), true);
    assert.ok((await admin.listTopics()).includes(topic));
    const resource = { type: ConfigResourceTypes.TOPIC, name: topic, configNames: ['cleanup.policy'] };
    const { resources } = await admin.describeConfigs({ resources: [resource] });
    assert.deepEqual(resources[0].configEntries.map((it) => it.configValue), ['delete']);
    const grow = () => admin.createPartitions({ topicPartitions: [{ topic, count: 3 }] });
    await grow();
    await assert.rejects(grow, { type: 'INVALID_PARTITIONS' });
    await admin.deleteTopics({ topics: [topic] });
  },

  async groups_are_administered(cluster) {
    const { groupId } = cluster;
    const admin = await cluster.admin();
    await cluster.send(inPartition(0, 'a'));
    const consumer = await cluster.consumer(QUICK);
    await consumer.take(1);
    const [group] = (await admin.describeGroups([groupId])).groups;
    assert.deepEqual([group.state, group.protocol, group.members.length], ['Stable', 'RoundRobinAssigner', 1]);
    assert.ok((await admin.listGroups()).groups.some((it) => it.groupId === groupId));
    await consumer.disconnect();
    assert.deepEqual((await admin.deleteGroups([groupId])).map((it) => it.errorCode), [0]);
  },
};

require('./scenario_runner')(scenarios, (...parameters) => new Cluster(...parameters));

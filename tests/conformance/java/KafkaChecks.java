import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.*;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Usage: KafkaChecks BOOTSTRAP PART... Prints PASS or FAIL for each check. The part "portable" is
 * true of Kafka too, "refusals" only of Koine, and "logins" needs a broker with the user guest.
 */
public class KafkaChecks {
  static final int PATIENCE_SECONDS = 30;
  static final Duration POLL = Duration.ofMillis(50);

  static String bootstrap;
  // These belong to the check under way. Its topic and its group are both called `name`.
  static String name;
  static TopicPartition first;
  static final List<AutoCloseable> clients = new ArrayList<>();

  interface Step {
    void run() throws Exception;
  }

  public static void main(String[] arguments) {
    bootstrap = arguments[0];
    for (String part : Arrays.copyOfRange(arguments, 1, arguments.length)) {
      switch (part) {
        case "portable" -> portable();
        case "refusals" -> refusals();
        case "logins" -> logins();
        default -> throw new IllegalArgumentException(part);
      }
    }
    System.exit(0);
  }

  static void portable() {
    check("keys, headers, timestamps and nulls", KafkaChecks::fields);
    for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
      check("compression " + codec, () -> inOrder("compression.type", codec));
    }
    check("acks=0", () -> inOrder("acks", "0"));
    check("acks=1", () -> inOrder("acks", "1"));
    check("many small idempotent batches", () -> inOrder("batch.size", "100"));
    check("LogAppendTime", KafkaChecks::appendTime);
    check("max.message.bytes", KafkaChecks::tooLarge);
    check("auto-creation", KafkaChecks::autoCreation);
    check("a record above the fetch limits", KafkaChecks::aboveFetchLimits);
    check("seeking into a batch", KafkaChecks::seek);
    check("offsets by time", KafkaChecks::offsetsByTime);
    check("an offset out of range", KafkaChecks::outOfRange);
    check("a long poll is woken", KafkaChecks::longPoll);
    check("read_committed", KafkaChecks::readCommitted);
    check("a group resumes at its commit", KafkaChecks::resume);
    check("eager rebalancing", () -> rebalance(RangeAssignor.class));
    check("cooperative rebalancing", () -> rebalance(CooperativeStickyAssignor.class));
    check("a static member is fenced by its successor", KafkaChecks::fencing);
    check("a pattern subscription", KafkaChecks::pattern);
    check("admin: the cluster", KafkaChecks::cluster);
    check("admin: topics", KafkaChecks::topics);
    check("admin: bad topics", KafkaChecks::badTopics);
    check("admin: more partitions", KafkaChecks::morePartitions);
    check("admin: configs", KafkaChecks::configs);
    check("admin: deleting records", KafkaChecks::deleteRecords);
    check("admin: groups", KafkaChecks::groups);
    check("admin: resetting a group's offsets", KafkaChecks::resetOffsets);
  }

  static void refusals() {
    check(
        "transactions are refused",
        () -> fails(ApiException.class, producer("transactional.id", name)::initTransactions));
    check(
        "compaction is refused",
        () -> fails(InvalidConfigurationException.class, () -> create(1, "cleanup.policy", "compact")));
    check(
        "the KIP-848 protocol is refused",
        () -> fails(UnsupportedVersionException.class, () -> take(member("group.protocol", "consumer"), 1)));
  }

  static void logins() {
    check(
        "SASL PLAIN",
        () -> {
          producer(login("guest")).send(new ProducerRecord<>(name, 0, null, "in")).get();
          same(List.of("in"), values(take(reader(login("guest")), 1)));
        });
    check(
        "SASL PLAIN with a wrong password",
        () -> fails(SaslAuthenticationException.class, () -> admin(login("wrong")).listTopics().names().get()));
  }

  static void fields() throws Exception {
    create(3);
    long time = System.currentTimeMillis() - 60_000;
    var full = new ProducerRecord<>(name, 0, time, "key", "välue");
    full.headers().add("twice", "1".getBytes(UTF_8)).add("none", null).add("twice", new byte[] {-1});
    var sent =
        List.of(
            full,
            new ProducerRecord<String, String>(name, 0, time - 1, null, ""),
            new ProducerRecord<String, String>(name, 0, time + 1, "", null));
    sent.forEach(producer()::send);
    var found = take(reader(), sent.size());
    for (int i = 0; i < sent.size(); i++) {
      same((long) i, found.get(i).offset());
      same(sent.get(i).key(), found.get(i).key());
      same(sent.get(i).value(), found.get(i).value());
      same(sent.get(i).headers(), found.get(i).headers());
      same(sent.get(i).timestamp(), found.get(i).timestamp());
      same(TimestampType.CREATE_TIME, found.get(i).timestampType());
    }
  }

  static void inOrder(String... settings) throws Exception {
    create(1);
    fill(2000, settings);
    same(numbers(0, 2000), values(take(reader(), 2000)));
  }

  static void appendTime() throws Exception {
    create(1, "message.timestamp.type", "LogAppendTime");
    long before = System.currentTimeMillis();
    long stamp = producer().send(new ProducerRecord<>(name, 0, 5L, "k", "v")).get().timestamp();
    same(true, before - 1000 <= stamp && stamp <= System.currentTimeMillis() + 1000);
    var found = take(reader(), 1).get(0);
    same(stamp, found.timestamp());
    same(TimestampType.LOG_APPEND_TIME, found.timestampType());
  }

  static void tooLarge() throws Exception {
    create(1, "max.message.bytes", "20000");
    var producer = producer();
    fails(RecordTooLargeException.class, producer.send(new ProducerRecord<>(name, "x".repeat(30_000)))::get);
    same(0L, producer.send(new ProducerRecord<>(name, "x".repeat(10_000))).get().offset());
  }

  static void autoCreation() throws Exception {
    same(List.of(), consumer("allow.auto.create.topics", "false").partitionsFor(name));
    same(false, admin().listTopics().names().get().contains(name));
    fill(1);
    same(numbers(0, 1), values(take(reader(), 1)));
  }

  static void aboveFetchLimits() throws Exception {
    create(1);
    String large = "0123456789".repeat(90_000);
    producer().send(new ProducerRecord<>(name, large)).get();
    var reader = reader("fetch.max.bytes", "1000", "max.partition.fetch.bytes", "1000");
    same(true, large.equals(take(reader, 1).get(0).value()));
  }

  static void seek() throws Exception {
    create(1);
    fill(100, "linger.ms", "1000");
    var reader = reader();
    reader.seek(first, 37);
    same(numbers(37, 100), values(take(reader, 63)));
    same(Map.of(first, 0L), reader.beginningOffsets(List.of(first)));
    same(Map.of(first, 100L), reader.endOffsets(List.of(first)));
  }

  static void offsetsByTime() throws Exception {
    create(1);
    long time = System.currentTimeMillis() - 60_000;
    var producer = producer();
    // The answer is the first record in the log that is late enough, not the nearest in time.
    for (long later : new long[] {10, 30, 20, 40}) {
      producer.send(new ProducerRecord<>(name, 0, time + later, "k", "v")).get();
    }
    var reader = reader();
    for (long[] row : new long[][] {{0, 0, 10}, {10, 0, 10}, {15, 1, 30}, {31, 3, 40}}) {
      var found = reader.offsetsForTimes(Map.of(first, time + row[0])).get(first);
      same(List.of(row[1], time + row[2]), List.of(found.offset(), found.timestamp()));
    }
    same(null, reader.offsetsForTimes(Map.of(first, time + 41)).get(first));
  }

  static void outOfRange() throws Exception {
    create(1);
    fill(3);
    var reader = reader("auto.offset.reset", "none");
    reader.seek(first, 4);
    fails(org.apache.kafka.clients.consumer.OffsetOutOfRangeException.class, () -> take(reader, 1));
  }

  static void longPoll() throws Exception {
    create(1);
    var reader = reader("fetch.max.wait.ms", "25000");
    same(0L, reader.position(first));
    same(0, reader.poll(Duration.ofSeconds(1)).count());
    fill(1);
    same(1, reader.poll(Duration.ofSeconds(10)).count());
  }

  static void readCommitted() throws Exception {
    create(1);
    fill(10);
    var reader = reader("isolation.level", "read_committed");
    same(numbers(0, 10), values(take(reader, 10)));
    same(Map.of(first, 10L), reader.endOffsets(List.of(first)));
  }

  static void resume() throws Exception {
    create(1);
    fill(10);
    var before = member("enable.auto.commit", "false");
    take(before, 10);
    same(null, before.committed(Set.of(first)).get(first));
    before.commitSync(Map.of(first, new OffsetAndMetadata(9)));
    before.commitSync(Map.of(first, new OffsetAndMetadata(4, "moved back")));
    before.close();
    var after = member("enable.auto.commit", "false");
    same(numbers(4, 10), values(take(after, 6)));
    same("moved back", after.committed(Set.of(first)).get(first).metadata());
  }

  static void rebalance(Class<?> assignor) throws Exception {
    create(4);
    String[] settings = {
      "partition.assignment.strategy", assignor.getName(), "heartbeat.interval.ms", "200"
    };
    var one = member(settings);
    until(() -> owned(one) == 4);
    var two = member(settings);
    until(() -> owned(one) == 2 & owned(two) == 2);
    var together = new HashSet<>(one.assignment());
    together.addAll(two.assignment());
    same(4, together.size());
    one.close();
    until(() -> owned(two) == 4);
  }

  static void fencing() throws Exception {
    create(2);
    String[] settings = {"group.instance.id", "only", "heartbeat.interval.ms", "200"};
    var old = member(settings);
    until(() -> owned(old) == 2);
    var successor = member(settings);
    until(() -> owned(successor) == 2);
    fails(FencedInstanceIdException.class, () -> take(old, 1));
  }

  static void pattern() throws Exception {
    var consumer = consumer("group.id", name, "metadata.max.age.ms", "200");
    consumer.subscribe(Pattern.compile(name + "\\..*"));
    consumer.poll(Duration.ofMillis(500));
    producer().send(new ProducerRecord<>(name + ".later", "found")).get();
    same(List.of("found"), values(take(consumer, 1)));
  }

  static void cluster() throws Exception {
    var cluster = admin().describeCluster();
    var controller = cluster.controller().get();
    same(List.of(controller), List.copyOf(cluster.nodes().get()));
    same(bootstrap, controller.host() + ":" + controller.port());
    same(false, cluster.clusterId().get().isEmpty());
  }

  static void topics() throws Exception {
    var admin = create(3);
    fill(5);
    var partitions = describe(admin).partitions();
    same(List.of(0, 1, 2), partitions.stream().map(it -> it.partition()).toList());
    same(List.of(partitions.get(0).leader()), partitions.get(2).isr());
    fails(TopicExistsException.class, () -> create(3));
    admin.deleteTopics(List.of(name)).all().get();
    until(() -> !admin.listTopics().names().get().contains(name));
    fails(UnknownTopicOrPartitionException.class, () -> describe(admin));
    fails(UnknownTopicOrPartitionException.class, admin.deleteTopics(List.of(name)).all()::get);
    create(1);
    same(0L, offset(admin, OffsetSpec.latest()));
  }

  static void badTopics() throws Exception {
    var admin = admin();
    Map.of(
            new NewTopic("no spaces", 1, (short) 1), InvalidTopicException.class,
            new NewTopic(name, 0, (short) 1), InvalidPartitionsException.class,
            new NewTopic(name, 1, (short) 1).configs(Map.of("retention.ms", "soon")),
                InvalidConfigurationException.class)
        .forEach((topic, error) -> fails(error, admin.createTopics(List.of(topic)).all()::get));
    var trial = new CreateTopicsOptions().validateOnly(true);
    admin.createTopics(List.of(new NewTopic(name, 1, (short) 1)), trial).all().get();
    same(false, admin.listTopics().names().get().contains(name));
  }

  static void morePartitions() throws Exception {
    var admin = create(2);
    admin.createPartitions(Map.of(name, NewPartitions.increaseTo(5))).all().get();
    until(() -> describe(admin).partitions().size() == 5);
    same(0L, producer().send(new ProducerRecord<>(name, 4, "k", "v")).get().offset());
    var fewer = Map.of(name, NewPartitions.increaseTo(3));
    fails(InvalidPartitionsException.class, admin.createPartitions(fewer).all()::get);
  }

  static void configs() throws Exception {
    var admin = create(1, "retention.ms", "3600000");
    same("3600000", config(admin, "retention.ms").value());
    same("delete", config(admin, "cleanup.policy").value());
    alter(admin, AlterConfigOp.OpType.SET, "retention.bytes", "5000000");
    until(() -> config(admin, "retention.bytes").value().equals("5000000"));
    same(ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG, config(admin, "retention.ms").source());
    alter(admin, AlterConfigOp.OpType.DELETE, "retention.bytes", null);
    until(() -> config(admin, "retention.bytes").value().equals("-1"));
    same("3600000", config(admin, "retention.ms").value());
  }

  static void deleteRecords() throws Exception {
    var admin = create(1);
    fill(10);
    var deleted = admin.deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(6)));
    same(6L, deleted.lowWatermarks().get(first).get().lowWatermark());
    same(6L, offset(admin, OffsetSpec.earliest()));
    same(numbers(6, 10), values(take(reader(), 4)));
    var beyond = admin.deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(11)));
    fails(org.apache.kafka.common.errors.OffsetOutOfRangeException.class, beyond.all()::get);
  }

  static void groups() throws Exception {
    var admin = create(1);
    fill(3);
    var member = member("client.id", "described");
    take(member, 3);
    member.commitSync();
    var group = describeGroup(admin);
    same(GroupState.STABLE, group.groupState());
    same("range", group.partitionAssignor());
    same(List.of("described"), group.members().stream().map(it -> it.clientId()).toList());
    same(Set.of(first), group.members().iterator().next().assignment().topicPartitions());
    same(true, isListed(admin));
    same(3L, commits(admin).get(first).offset());
    fails(GroupNotEmptyException.class, admin.deleteConsumerGroups(List.of(name)).all()::get);
    member.close();
    until(() -> describeGroup(admin).groupState() == GroupState.EMPTY);
    admin.deleteConsumerGroups(List.of(name)).all().get();
    same(false, isListed(admin));
    same(Map.of(), commits(admin));
    fails(GroupIdNotFoundException.class, admin.deleteConsumerGroups(List.of(name)).all()::get);
  }

  static void resetOffsets() throws Exception {
    var admin = create(1);
    fill(10);
    var offsets = Map.of(first, new OffsetAndMetadata(7));
    admin.alterConsumerGroupOffsets(name, offsets).all().get();
    same(numbers(7, 10), values(take(member(), 3)));
    fails(UnknownMemberIdException.class, admin.alterConsumerGroupOffsets(name, offsets).all()::get);
  }

  static void check(String title, Step step) {
    name = "java-" + UUID.randomUUID();
    first = new TopicPartition(name, 0);
    String verdict = "PASS";
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try {
      Future<?> run = thread.submit(() -> closingClients(step));
      run.get(2 * PATIENCE_SECONDS, SECONDS);
    } catch (Exception failure) {
      System.err.println("FAIL " + title);
      failure.printStackTrace();
      verdict = "FAIL";
    }
    thread.shutdownNow();
    System.out.println(verdict + " " + title);
  }

  static Void closingClients(Step step) throws Exception {
    try {
      step.run();
      return null;
    } finally {
      var opened = List.copyOf(clients);
      clients.clear();
      for (AutoCloseable client : opened) {
        client.close();
      }
    }
  }

  static void same(Object expected, Object found) {
    if (!Objects.equals(expected, found)) {
      throw new AssertionError(found + ", not " + expected);
    }
  }

  /** The client wraps the broker's error in different ways, so any cause may match. */
  static void fails(Class<? extends Exception> expected, Step step) {
    try {
      step.run();
    } catch (Exception failure) {
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        // A client that only gave up waiting was not told anything.
        if (expected.isInstance(cause) && !(cause instanceof TimeoutException)) {
          return;
        }
      }
      throw new AssertionError("not " + expected.getSimpleName(), failure);
    }
    throw new AssertionError("no " + expected.getSimpleName());
  }

  static void until(Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
    while (!condition.call()) {
      if (System.nanoTime() > deadline) {
        throw new AssertionError("waited " + PATIENCE_SECONDS + " s");
      }
      Thread.sleep(10);
    }
  }

  static Map<String, String> pairs(String... words) {
    var map = new HashMap<String, String>();
    for (int i = 0; i < words.length; i += 2) {
      map.put(words[i], words[i + 1]);
    }
    return map;
  }

  static Map<String, Object> settings(String... words) {
    var map = new HashMap<String, Object>(pairs(words));
    map.put("bootstrap.servers", bootstrap);
    return map;
  }

  static String[] login(String password) {
    String module = "org.apache.kafka.common.security.plain.PlainLoginModule";
    return new String[] {
      "security.protocol", "SASL_PLAINTEXT",
      "sasl.mechanism", "PLAIN",
      "sasl.jaas.config", module + " required username=\"guest\" password=\"" + password + "\";"
    };
  }

  static <T extends AutoCloseable> T kept(T client) {
    clients.add(client);
    return client;
  }

  static Admin admin(String... words) {
    return kept(Admin.create(settings(words)));
  }

  static Producer<String, String> producer(String... words) {
    return kept(new KafkaProducer<>(settings(words), new StringSerializer(), new StringSerializer()));
  }

  static Consumer<String, String> consumer(String... words) {
    var map = settings(words);
    map.putIfAbsent("auto.offset.reset", "earliest");
    return kept(new KafkaConsumer<>(map, new StringDeserializer(), new StringDeserializer()));
  }

  /** Reads the first partition, in no group. */
  static Consumer<String, String> reader(String... words) {
    var reader = consumer(words);
    reader.assign(List.of(first));
    return reader;
  }

  static Consumer<String, String> member(String... words) {
    var all = new ArrayList<>(List.of(words));
    all.addAll(List.of("group.id", name));
    var member = consumer(all.toArray(String[]::new));
    member.subscribe(List.of(name));
    return member;
  }

  static int owned(Consumer<String, String> member) {
    member.poll(POLL);
    return member.assignment().size();
  }

  static Admin create(int partitions, String... configs) throws Exception {
    var admin = admin();
    var topic = new NewTopic(name, partitions, (short) 1).configs(pairs(configs));
    admin.createTopics(List.of(topic)).all().get();
    // Kafka's controller answers before its broker knows the topic, and later still it leads it.
    until(() -> admin.listTopics().names().get().contains(name));
    offset(admin, OffsetSpec.latest());
    return admin;
  }

  static List<String> numbers(int from, int to) {
    return IntStream.range(from, to).mapToObj(n -> "number " + n).toList();
  }

  static void fill(int count, String... words) throws Exception {
    var producer = producer(words);
    var sent = new ArrayList<Future<RecordMetadata>>();
    numbers(0, count).forEach(it -> sent.add(producer.send(new ProducerRecord<>(name, 0, null, it))));
    producer.flush();
    for (int i = 0; i < count; i++) {
      // With acks=0 there is no answer to take an offset from.
      same("0".equals(pairs(words).get("acks")) ? -1L : i, sent.get(i).get().offset());
    }
  }

  static List<ConsumerRecord<String, String>> take(Consumer<String, String> consumer, int count)
      throws Exception {
    var found = new ArrayList<ConsumerRecord<String, String>>();
    until(
        () -> {
          consumer.poll(POLL).forEach(found::add);
          return found.size() >= count;
        });
    same(count, found.size());
    return found;
  }

  static List<String> values(List<ConsumerRecord<String, String>> records) {
    return records.stream().map(ConsumerRecord::value).toList();
  }

  static TopicDescription describe(Admin admin) throws Exception {
    return admin.describeTopics(List.of(name)).allTopicNames().get().get(name);
  }

  static long offset(Admin admin, OffsetSpec which) throws Exception {
    return admin.listOffsets(Map.of(first, which)).partitionResult(first).get().offset();
  }

  static ConfigEntry config(Admin admin, String key) throws Exception {
    var topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
    return admin.describeConfigs(List.of(topic)).all().get().get(topic).get(key);
  }

  static void alter(Admin admin, AlterConfigOp.OpType how, String key, String value)
      throws Exception {
    var topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
    var change = new AlterConfigOp(new ConfigEntry(key, value), how);
    admin.incrementalAlterConfigs(Map.of(topic, List.of(change))).all().get();
  }

  static ConsumerGroupDescription describeGroup(Admin admin) throws Exception {
    return admin.describeConsumerGroups(List.of(name)).all().get().get(name);
  }

  static boolean isListed(Admin admin) throws Exception {
    return admin.listGroups().all().get().stream().anyMatch(it -> it.groupId().equals(name));
  }

  static Map<TopicPartition, OffsetAndMetadata> commits(Admin admin) throws Exception {
    return admin.listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata().get();
  }
}

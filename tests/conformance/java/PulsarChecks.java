import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.pulsar.client.api.SubscriptionType.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.*;
import org.apache.pulsar.client.api.schema.SchemaDefinition;
import org.apache.pulsar.client.impl.auth.AuthenticationBasic;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.KeyValueEncodingType;

/**
 * Usage: PulsarChecks URL HTTP-URL PART... Prints PASS or FAIL for each check. The part "portable"
 * is true of Pulsar too, "refusals" only of Koine, and "logins" needs a broker with the user guest.
 */
public class PulsarChecks {
  static final int PATIENCE_SECONDS = 30;
  static final String NAMESPACE = "public/default";

  static String url;
  static String httpUrl;
  static PulsarAdmin admin;
  // These belong to the check under way.
  static PulsarClient client;
  static String topic;

  interface Step {
    void run() throws Exception;
  }

  public static class Order {
    public String item;
  }

  public static class CountedOrder {
    public String item;
    public Integer count;
  }

  public static void main(String[] arguments) throws Exception {
    url = arguments[0];
    httpUrl = arguments[1];
    admin = PulsarAdmin.builder().serviceHttpUrl(httpUrl).build();
    for (String part : Arrays.copyOfRange(arguments, 2, arguments.length)) {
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
    check("keys, properties, times and nulls", PulsarChecks::fields);
    for (CompressionType codec : CompressionType.values()) {
      check("batches with compression " + codec, () -> inOrder(codec));
    }
    check("chunks", PulsarChecks::chunks);
    check("lookup over HTTP", PulsarChecks::httpLookup);
    check("partitions keep a key's order", PulsarChecks::partitions);
    check("added partitions are found", PulsarChecks::morePartitions);
    check("an exclusive producer", PulsarChecks::exclusiveProducer);
    check("Exclusive takes one consumer", PulsarChecks::exclusive);
    check("Failover tells who is active", PulsarChecks::failover);
    check("Shared serves the lower priority level", PulsarChecks::priority);
    check("Key_Shared keeps a key with one consumer", PulsarChecks::keyShared);
    check("acknowledgements with receipts, inside a batch", PulsarChecks::receipts);
    check("a cumulative acknowledgement", PulsarChecks::cumulative);
    for (SubscriptionType type : SubscriptionType.values()) {
      check("redelivery counts on " + type, () -> counts(type));
    }
    check("redelivery in a new epoch", PulsarChecks::epoch);
    check("an acknowledgement timeout", PulsarChecks::ackTimeout);
    check("a dead-letter topic", PulsarChecks::deadLetters);
    check("a retry topic", PulsarChecks::retries);
    check("delayed delivery", PulsarChecks::delay);
    check("no receive queue", PulsarChecks::zeroQueue);
    check("a subscription that is not durable", PulsarChecks::notDurable);
    check("a reader from an id", PulsarChecks::readerFromId);
    check("a reader from a time ago", PulsarChecks::readerFromTime);
    check("a reader of the last message", PulsarChecks::readerOfLast);
    check("seeking by id and by time", PulsarChecks::seek);
    check("a pattern finds later topics", PulsarChecks::pattern);
    check("a table view", PulsarChecks::tableView);
    check("Avro is read by an older and a generic consumer", PulsarChecks::avro);
    check("several schemas from one producer", PulsarChecks::severalSchemas);
    check("a key and a value with schemas", PulsarChecks::keyValue);
    check("admin: health and lists", PulsarChecks::lists);
    check("admin: statistics", PulsarChecks::statistics);
    check("admin: subscriptions and deleting", PulsarChecks::deleting);
  }

  static void refusals() {
    check("transactions are refused",
        () -> fails(PulsarClientException.class, () -> builder().enableTransaction(true).build()));
    check("a non-persistent topic is refused",
        () -> fails(PulsarClientException.class, () -> client.newProducer().topic("non-" + topic).create()));
    check("sticky hash ranges are refused", () -> {
      var policy = KeySharedPolicy.stickyHashRange().ranges(Range.of(0, 99));
      fails(PulsarClientException.class, consumer(Key_Shared).keySharedPolicy(policy)::subscribe);
    });
  }

  static void logins() {
    check("a token", () -> logIn(AuthenticationFactory.token("guest:guest")));
    check("basic", () -> {
      var basic = new AuthenticationBasic();
      basic.configure(Map.of("userId", "guest", "password", "guest"));
      logIn(basic);
    });
    check("a wrong token", () -> {
      var wrong = AuthenticationFactory.token("guest:no");
      fails(PulsarClientException.AuthenticationException.class, () -> logIn(wrong));
    });
    check("admin with no login",
        () -> fails(PulsarAdminException.NotAuthorizedException.class, () -> admin.topics().getList(NAMESPACE)));
  }

  static void logIn(Authentication login) throws Exception {
    client.close();
    client = builder().authentication(login).build();
    send("in");
    same(List.of("in"), take(consumer(Exclusive).subscribe(), 1));
    try (var own = PulsarAdmin.builder().serviceHttpUrl(httpUrl).authentication(login).build()) {
      same(List.of("s"), own.topics().getSubscriptions(topic));
    }
  }

  static void fields() throws Exception {
    var consumer = consumer(Exclusive).subscribe();
    var producer = producer().producerName("till").create();
    byte[] key = {0, -1};
    producer.newMessage()
        .keyBytes(key)
        .orderingKey(key)
        .property("größe", "✓")
        .eventTime(7)
        .sequenceId(41)
        .value("full")
        .send();
    producer.send(null);
    var full = next(consumer);
    same(List.of("full", "till", 7L, 41L),
        List.of(full.getValue(), full.getProducerName(), full.getEventTime(), full.getSequenceId()));
    same(Map.of("größe", "✓"), full.getProperties());
    same(key, full.getKeyBytes());
    same(key, full.getOrderingKey());
    var empty = next(consumer);
    same(null, empty.getValue());
    same(false, empty.hasKey());
  }

  static void inOrder(CompressionType codec) throws Exception {
    var consumer = consumer(Exclusive).subscribe();
    var sent = numbers(0, 3000).stream().map(it -> it.repeat(20)).toList();
    sendAll(producer().compressionType(codec).blockIfQueueFull(true).create(), sent);
    same(sent, take(consumer, sent.size()));
  }

  static void chunks() throws Exception {
    byte[] large = new byte[11 << 20];
    new Random(1).nextBytes(large);
    var consumer = client.newConsumer().topic(topic).subscriptionName("s").subscribe();
    client.newProducer().topic(topic).enableBatching(false).enableChunking(true).create().send(large);
    var message = next(consumer);
    same(large, message.getData());
    consumer.acknowledge(message);
    waitForBacklog(0);
  }

  static void httpLookup() throws Exception {
    admin.topics().createPartitionedTopic(topic, 2);
    client.close();
    client = builder().serviceUrl(httpUrl).build();
    var consumer = consumer(Shared).subscribe();
    sendAll(producer().create(), numbers(0, 4));
    same(Set.copyOf(numbers(0, 4)), Set.copyOf(take(consumer, 4)));
  }

  static void partitions() throws Exception {
    admin.topics().createPartitionedTopic(topic, 3);
    var consumer = consumer(Failover).subscribe();
    sendKeyed(producer().create(), 300);
    var last = new HashMap<String, Integer>();
    var places = new HashSet<String>();
    for (int i = 0; i < 300; i++) {
      var message = next(consumer);
      int number = Integer.parseInt(message.getValue());
      same(number < 30 ? null : number - 30, last.put(message.getKey(), number));
      places.add(message.getTopicName());
    }
    same(3, places.size());
  }

  static void morePartitions() throws Exception {
    admin.topics().createPartitionedTopic(topic, 1);
    var consumer = consumer(Shared).autoUpdatePartitionsInterval(1, SECONDS).subscribe();
    admin.topics().updatePartitionedTopic(topic, 2);
    client.newProducer(Schema.STRING).topic(topic + "-partition-1").create().send("added");
    same(List.of("added"), take(consumer, 1));
  }

  static void exclusiveProducer() throws Exception {
    var first = producer().accessMode(ProducerAccessMode.Exclusive).create();
    fails(PulsarClientException.ProducerFencedException.class,
        producer().accessMode(ProducerAccessMode.Exclusive)::create);
    var second = producer().accessMode(ProducerAccessMode.WaitForExclusive).createAsync();
    first.send("first");
    same(false, second.isDone());
    first.close();
    second.get().send("second");
    same(List.of("first", "second"), take(consumer(Exclusive).subscribe(), 2));
  }

  static void exclusive() throws Exception {
    var first = consumer(Exclusive).subscribe();
    fails(PulsarClientException.ConsumerBusyException.class, consumer(Exclusive)::subscribe);
    send("job");
    next(first);
    first.close();
    same(List.of("job"), take(consumer(Exclusive).subscribe(), 1));
  }

  static void failover() throws Exception {
    BlockingQueue<String> events = new LinkedBlockingQueue<>();
    var listener = new ConsumerEventListener() {
      public void becameActive(Consumer<?> consumer, int partition) {
        events.add(consumer.getConsumerName() + " active");
      }

      public void becameInactive(Consumer<?> consumer, int partition) {
        events.add(consumer.getConsumerName() + " inactive");
      }
    };
    var builder = consumer(Failover).consumerEventListener(listener);
    var first = builder.clone().consumerName("a").priorityLevel(0).subscribe();
    waitUntil(() -> events.contains("a active"));
    var second = builder.clone().consumerName("b").priorityLevel(1).subscribe();
    waitUntil(() -> events.contains("b inactive"));
    send("0", "1");
    first.acknowledge(next(first));
    waitForBacklog(1);
    first.close();
    waitUntil(() -> events.contains("b active"));
    same(List.of("1"), take(second, 1));
  }

  static void priority() throws Exception {
    var spare = consumer(Shared).priorityLevel(1).subscribe();
    var preferred = consumer(Shared).priorityLevel(0).receiverQueueSize(5).subscribe();
    waitUntil(
        () -> admin.topics().getStats(topic).getSubscriptions().get("s").getConsumers().stream().allMatch(
                it -> it.getAvailablePermits() > 0));
    send(numbers(0, 8).toArray(String[]::new));
    same(numbers(5, 8), take(spare, 3));
    same(numbers(0, 5), take(preferred, 5));
  }

  static void keyShared() throws Exception {
    BlockingQueue<List<String>> arrivals = new LinkedBlockingQueue<>();
    for (String name : List.of("a", "b", "c")) {
      consumer(Key_Shared)
          .consumerName(name)
          .messageListener((own, it) -> arrivals.add(List.of(it.getKey(), it.getValue(), name)))
          .subscribe();
    }
    sendKeyed(producer().batcherBuilder(BatcherBuilder.KEY_BASED).create(), 300);
    var last = new HashMap<String, Integer>();
    var owners = new HashMap<String, String>();
    for (int i = 0; i < 300; i++) {
      var it = arrivals.take();
      int number = Integer.parseInt(it.get(1));
      same(number < 30 ? null : number - 30, last.put(it.get(0), number));
      same(it.get(2), owners.computeIfAbsent(it.get(0), key -> it.get(2)));
    }
    same(true, Set.copyOf(owners.values()).size() > 1);
  }

  static void receipts() throws Exception {
    var builder = consumer(Shared).isAckReceiptEnabled(true).enableBatchIndexAcknowledgment(true);
    var consumer = builder.subscribe();
    sendAll(batching(), numbers(0, 4));
    var messages = List.of(next(consumer), next(consumer), next(consumer), next(consumer));
    consumer.acknowledge(List.of(messages.get(0).getMessageId(), messages.get(2).getMessageId()));
    consumer.close();
    same(List.of("1", "3"), rest(builder.subscribe()));
  }

  static void cumulative() throws Exception {
    var consumer = consumer(Exclusive).isAckReceiptEnabled(true).subscribe();
    send("0", "1", "2");
    next(consumer);
    consumer.acknowledgeCumulative(next(consumer));
    consumer.close();
    same(List.of("2"), rest(consumer(Exclusive).subscribe()));
  }

  static void counts(SubscriptionType type) throws Exception {
    var consumer = consumer(type).negativeAckRedeliveryDelay(10, MILLISECONDS).subscribe();
    send("job");
    for (int count = 0; count < 3; count++) {
      var message = next(consumer);
      same(type == Shared || type == Key_Shared ? count : 0, message.getRedeliveryCount());
      consumer.negativeAcknowledge(message);
    }
  }

  static void epoch() throws Exception {
    var consumer = consumer(Exclusive).subscribe();
    sendAll(batching(), numbers(0, 50));
    for (int round = 0; round < 3; round++) {
      same(numbers(0, 50), take(consumer, 50));
      consumer.redeliverUnacknowledgedMessages();
    }
    same(numbers(0, 50), rest(consumer));
  }

  static void ackTimeout() throws Exception {
    var consumer = consumer(Shared).ackTimeout(1, SECONDS).subscribe();
    send("slow");
    same(List.of(0, 1), List.of(next(consumer).getRedeliveryCount(), next(consumer).getRedeliveryCount()));
  }

  static void deadLetters() throws Exception {
    var policy = DeadLetterPolicy.builder().maxRedeliverCount(1).initialSubscriptionName("kept").build();
    var consumer =
        consumer(Shared).deadLetterPolicy(policy).negativeAckRedeliveryDelay(10, MILLISECONDS).subscribe();
    send("poison");
    consumer.negativeAcknowledge(next(consumer));
    consumer.negativeAcknowledge(next(consumer));
    waitForBacklog(0);
    var letter =
        next(client.newConsumer(Schema.STRING).topic(topic + "-s-DLQ").subscriptionName("kept").subscribe());
    same(List.of("poison", topic), List.of(letter.getValue(), letter.getProperty("REAL_TOPIC")));
  }

  static void retries() throws Exception {
    var consumer = consumer(Shared).enableRetry(true).subscribe();
    send("again");
    consumer.reconsumeLater(next(consumer), 100, MILLISECONDS);
    var message = next(consumer);
    same(List.of("again", "1", topic + "-s-RETRY"),
        List.of(message.getValue(), message.getProperty("RECONSUMETIMES"), message.getTopicName()));
  }

  static void delay() throws Exception {
    var consumer = consumer(Shared).subscribe();
    var producer = producer().create();
    producer.newMessage().value("later").deliverAfter(3, SECONDS).send();
    producer.send("now");
    same(List.of("now", "later"), take(consumer, 2));
  }

  static void zeroQueue() throws Exception {
    var first = consumer(Shared).receiverQueueSize(0).subscribe();
    var second = consumer(Shared).receiverQueueSize(0).subscribe();
    send("0", "1", "2");
    same(numbers(0, 3),
        List.of(second.receive().getValue(), first.receive().getValue(), second.receive().getValue()));
  }

  static void notDurable() throws Exception {
    var consumer = consumer(Shared).subscriptionMode(SubscriptionMode.NonDurable).subscribe();
    send("job");
    consumer.acknowledge(next(consumer));
    consumer.close();
    waitUntil(() -> admin.topics().getSubscriptions(topic).isEmpty());
  }

  static void readerFromId() throws Exception {
    var ids = sendAll(batching(), numbers(0, 6));
    same(numbers(0, 6), readToEnd(reader().startMessageId(MessageId.earliest).create()));
    same(numbers(3, 6), readToEnd(reader().startMessageId(ids.get(3)).startMessageIdInclusive().create()));
    var saved = MessageId.fromByteArray(
        reader().startMessageId(MessageId.earliest).create().readNext().getMessageId().toByteArray());
    same(numbers(1, 6), readToEnd(reader().startMessageId(saved).create()));
  }

  static void readerFromTime() throws Exception {
    send("0", "1");
    same(numbers(0, 2), readToEnd(reader().startMessageFromRollbackDuration(600, SECONDS).create()));
  }

  static void readerOfLast() throws Exception {
    var builder = reader().startMessageId(MessageId.latest);
    same(List.of(), readToEnd(builder.clone().startMessageIdInclusive().create()));
    send("0", "1");
    same(List.of(), readToEnd(builder.create()));
    same(List.of("1"), readToEnd(builder.startMessageIdInclusive().create()));
  }

  static void seek() throws Exception {
    var consumer = consumer(Exclusive).startMessageIdInclusive().subscribe();
    var ids = send("0", "1");
    long moment = System.currentTimeMillis() + 1;
    waitUntil(() -> System.currentTimeMillis() >= moment);
    send("2");
    take(consumer, 3);
    consumer.seek(moment);
    same(List.of("2"), take(consumer, 1));
    consumer.seek(ids.get(1));
    same(numbers(1, 3), rest(consumer));
  }

  static void pattern() throws Exception {
    client.newProducer(Schema.STRING).topic(topic + "-a").create().send("first");
    var consumer = client.newConsumer(Schema.STRING)
                       .topicsPattern(topic + "-.*")
                       .patternAutoDiscoveryPeriod(1, SECONDS)
                       .subscriptionName("s")
                       .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                       .subscribe();
    same(List.of("first"), take(consumer, 1));
    client.newProducer(Schema.STRING).topic(topic + "-b").create().send("second");
    same(List.of("second"), take(consumer, 1));
  }

  static void tableView() throws Exception {
    var producer = producer().create();
    producer.newMessage().key("a").value("1").send();
    producer.newMessage().key("b").value("2").send();
    producer.newMessage().key("a").value(null).send();
    var view = client.newTableView(Schema.STRING).topic(topic).create();
    same(Set.of(Map.entry("b", "2")), view.entrySet());
    producer.newMessage().key("b").value("3").send();
    view.refresh();
    same("3", view.get("b"));
  }

  static CountedOrder jam() {
    var order = new CountedOrder();
    order.item = "jam";
    order.count = 2;
    return order;
  }

  static void avro() throws Exception {
    admin.topics().createSubscription(topic, "generic", MessageId.earliest);
    var older = client.newConsumer(Schema.AVRO(Order.class)).topic(topic).subscriptionName("s").subscribe();
    client.newProducer(newerAvro()).topic(topic).create().send(jam());
    same("jam", next(older).getValue().item);
    var generic =
        client.newConsumer(Schema.AUTO_CONSUME()).topic(topic).subscriptionName("generic").subscribe();
    same(2, next(generic).getValue().getField("count"));
  }

  /** Versions of one record must have one name. */
  static Schema<CountedOrder> newerAvro() {
    String text = Schema.AVRO(CountedOrder.class)
                      .getSchemaInfo()
                      .getSchemaDefinition()
                      .replace("CountedOrder", "Order");
    return Schema.AVRO(SchemaDefinition.<CountedOrder>builder().withJsonDef(text).build());
  }

  static void severalSchemas() throws Exception {
    var producer = client.newProducer(Schema.AVRO(Order.class)).topic(topic).create();
    var consumer = client.newConsumer(Schema.AUTO_CONSUME()).topic(topic).subscriptionName("s").subscribe();
    producer.send(new Order());
    String text = newerAvro().getSchemaInfo().getSchemaDefinition();
    var generic = Schema.generic(newerAvro().getSchemaInfo());
    producer.newMessage(generic)
        .value(generic.newRecordBuilder().set("item", "jam").set("count", 2).build())
        .send();
    same(1, next(consumer).getValue().getFields().size());
    var newer = next(consumer);
    same(2, newer.getValue().getField("count"));
    same(text, newer.getReaderSchema().orElseThrow().getSchemaInfo().getSchemaDefinition());
  }

  static void keyValue() throws Exception {
    var schema =
        Schema.KeyValue(Schema.INT32, Schema.JSON(CountedOrder.class), KeyValueEncodingType.SEPARATED);
    var consumer = client.newConsumer(schema).topic(topic).subscriptionName("s").subscribe();
    var producer = client.newProducer(schema).topic(topic).create();
    producer.send(new KeyValue<>(-7, jam()));
    producer.send(new KeyValue<>(null, jam()));
    var pair = next(consumer).getValue();
    same(List.of(-7, "jam"), List.of(pair.getKey(), pair.getValue().item));
    same(null, next(consumer).getValue().getKey());
  }

  static void lists() throws Exception {
    admin.brokers().healthcheck();
    same(1, admin.clusters().getClusters().size());
    admin.topics().createNonPartitionedTopic(topic);
    admin.topics().createPartitionedTopic(topic + "-p", 2);
    var own = admin.topics().getList(NAMESPACE).stream().filter(it -> it.startsWith(topic)).sorted().toList();
    same(List.of(topic, topic + "-p-partition-0", topic + "-p-partition-1"), own);
    same(true, admin.topics().getPartitionedTopicList(NAMESPACE).contains(topic + "-p"));
    same(2, admin.topics().getPartitionedTopicMetadata(topic + "-p").partitions);
    same(0L, admin.topics().getPartitionedStats(topic + "-p", true).getMsgInCounter());
  }

  static void statistics() throws Exception {
    fails(PulsarAdminException.NotFoundException.class, () -> admin.topics().getStats(topic));
    var consumer = consumer(Shared).consumerName("worker").subscribe();
    send("0", "1", "2");
    consumer.acknowledge(next(consumer));
    take(consumer, 2);
    waitForBacklog(2);
    var stats = admin.topics().getStats(topic);
    same(3L, stats.getMsgInCounter());
    var subscription = stats.getSubscriptions().get("s");
    same(2L, subscription.getUnackedMessages());
    same("worker", subscription.getConsumers().get(0).getConsumerName());
  }

  static void deleting() throws Exception {
    send("old");
    admin.topics().createSubscription(topic, "s", MessageId.earliest);
    admin.topics().createSubscription(topic, "late", MessageId.latest);
    waitForBacklog(1);
    same(0L, admin.topics().getStats(topic).getSubscriptions().get("late").getMsgBacklog());
    admin.topics().deleteSubscription(topic, "late");
    same(List.of("s"), admin.topics().getSubscriptions(topic));
    var consumer = consumer(Exclusive).subscribe();
    fails(PulsarAdminException.PreconditionFailedException.class, () -> admin.topics().delete(topic));
    consumer.close();
    admin.topics().delete(topic);
    fails(PulsarAdminException.NotFoundException.class, () -> admin.topics().getStats(topic));
  }

  static ClientBuilder builder() {
    return PulsarClient.builder().serviceUrl(url);
  }

  static ProducerBuilder<String> producer() {
    return client.newProducer(Schema.STRING).topic(topic);
  }

  /** Only a flush ends its batch. */
  static Producer<String> batching() throws Exception {
    return producer().batchingMaxPublishDelay(PATIENCE_SECONDS, SECONDS).create();
  }

  static ConsumerBuilder<String> consumer(SubscriptionType type) {
    var builder = client.newConsumer(Schema.STRING).topic(topic).subscriptionName("s");
    return builder.subscriptionType(type).subscriptionInitialPosition(SubscriptionInitialPosition.Earliest);
  }

  static ReaderBuilder<String> reader() {
    return client.newReader(Schema.STRING).topic(topic);
  }

  static List<MessageId> send(String... values) throws Exception {
    try (var producer = producer().enableBatching(false).create()) {
      return sendAll(producer, List.of(values));
    }
  }

  static List<MessageId> sendAll(Producer<String> producer, List<String> values) throws Exception {
    var receipts = values.stream().map(producer::sendAsync).toList();
    producer.flush();
    return receipts.stream().map(CompletableFuture::join).toList();
  }

  /** Over 30 keys, in turn. */
  static void sendKeyed(Producer<String> producer, int count) throws Exception {
    for (int i = 0; i < count; i++) producer.newMessage().key("k" + i % 30).value("" + i).sendAsync();
    producer.flush();
  }

  static <T> Message<T> next(Consumer<T> consumer) throws Exception {
    return Objects.requireNonNull(consumer.receive(PATIENCE_SECONDS / 2, SECONDS), "no message came");
  }

  static List<String> take(Consumer<String> consumer, int count) throws Exception {
    var values = new ArrayList<String>();
    while (values.size() < count) values.add(next(consumer).getValue());
    return values;
  }

  /** What is still to come, found by sending a marker after it. */
  static List<String> rest(Consumer<String> consumer) throws Exception {
    send("marker");
    var values = new ArrayList<String>();
    for (String it; !(it = next(consumer).getValue()).equals("marker");) values.add(it);
    return values;
  }

  static List<String> readToEnd(Reader<String> reader) throws Exception {
    var values = new ArrayList<String>();
    while (reader.hasMessageAvailable()) values.add(reader.readNext().getValue());
    return values;
  }

  static List<String> numbers(int from, int to) {
    return IntStream.range(from, to).mapToObj(String::valueOf).toList();
  }

  static void waitForBacklog(long count) throws Exception {
    waitUntil(() -> admin.topics().getStats(topic).getSubscriptions().get("s").getMsgBacklog() == count);
  }

  static void waitUntil(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) Thread.sleep(10);
  }

  static void same(Object expected, Object found) {
    if (!Objects.deepEquals(expected, found)) throw new AssertionError(found + ", not " + expected);
  }

  static void fails(Class<? extends Exception> expected, Step step) throws Exception {
    try {
      step.run();
    } catch (Exception error) {
      if (expected.isInstance(error) && !(error instanceof PulsarClientException.TimeoutException)) return;
      throw error;
    }
    throw new AssertionError("no " + expected.getSimpleName());
  }

  static void check(String title, Step step) {
    topic = "persistent://" + NAMESPACE + "/java-" + UUID.randomUUID();
    var thread = Executors.newSingleThreadExecutor();
    try {
      client = builder().build();
      Callable<Void> work = () -> {
        step.run();
        client.close();
        return null;
      };
      thread.submit(work).get(PATIENCE_SECONDS, SECONDS);
      System.out.println("PASS " + title);
    } catch (Exception error) {
      System.err.println(title);
      error.printStackTrace();
      System.out.println("FAIL " + title);
      client.closeAsync();
    } finally {
      thread.shutdownNow();
    }
  }
}

import jakarta.jms.*;
import java.util.*;
import org.apache.qpid.jms.JmsConnectionFactory;

/** Checks with Qpid JMS. Usage: JmsChecks URL. Prints PASS or FAIL and the name of each. */
public class JmsChecks {
  interface Check {
    void run(JMSContext context, String name) throws Exception;
  }

  static final int PATIENCE = 20_000;
  static ConnectionFactory factory;

  public static void main(String[] arguments) {
    factory = new JmsConnectionFactory("guest", "guest", arguments[0]);
    check("kinds of message", JmsChecks::kindsOfMessage);
    check("selector and browser", JmsChecks::selectorAndBrowser);
    check("transactions", JmsChecks::transactions);
    check("recover up to DLQ", JmsChecks::recoverUpToDlq);
    check("closing a consumer is no failure", JmsChecks::closingIsNoFailure);
    check("delay and expiry", JmsChecks::delayAndExpiry);
    check("groups", JmsChecks::groups);
    check("temporary destinations", JmsChecks::temporaryDestinations);
    check("durable subscription", JmsChecks::durableSubscription);
    check("shared subscriptions", JmsChecks::sharedSubscriptions);
    check("no local", JmsChecks::noLocal);
    check("a client id is used once", JmsChecks::clientIdIsUsedOnce);
    System.exit(0);
  }

  static void check(String title, Check check) {
    try (JMSContext context = factory.createContext()) {
      check.run(context, "jms-" + UUID.randomUUID());
      System.out.println("PASS " + title);
    } catch (Exception | AssertionError error) {
      error.printStackTrace();
      System.out.println("FAIL " + title);
    }
  }

  static void same(Object expected, Object found) {
    if (!Objects.deepEquals(expected, found)) throw new AssertionError(found + ", not " + expected);
  }

  static void refused(Class<?> expected, Runnable action) {
    try {
      action.run();
    } catch (JMSRuntimeException error) {
      same(expected, error.getClass());
      return;
    }
    throw new AssertionError("not refused");
  }

  static String text(JMSConsumer consumer) {
    return consumer.receiveBody(String.class, PATIENCE);
  }

  static JMSContext named(String clientId) {
    JMSContext context = factory.createContext();
    context.setClientID(clientId);
    return context;
  }

  static void kindsOfMessage(JMSContext context, String name) throws Exception {
    Destination queue = context.createQueue(name);
    byte[] large = new byte[3_000_000];
    new Random(1).nextBytes(large);
    context.createProducer().send(queue, "text").send(queue, large).send(queue, Map.of("a", 1))
        .send(queue, new ArrayList<>(List.of(2))).setJMSType("bare").send(queue, context.createMessage());
    JMSConsumer consumer = context.createConsumer(queue);
    same("text", text(consumer));
    same(large, consumer.receiveBody(byte[].class, PATIENCE));
    same(Map.of("a", 1), consumer.receiveBody(Map.class, PATIENCE));
    same(List.of(2), ((ObjectMessage) consumer.receive(PATIENCE)).getObject());
    Message bare = consumer.receive(PATIENCE);
    same(List.of("bare", queue, false), List.of(bare.getJMSType(), bare.getJMSDestination(), bare.getJMSRedelivered()));
    same(null, consumer.receiveNoWait());
  }

  static void selectorAndBrowser(JMSContext context, String name) throws Exception {
    jakarta.jms.Queue queue = context.createQueue(name);
    for (int n = 0; n < 1500; n++) context.createProducer().setProperty("n", n).send(queue, "m" + n);
    same(1500, Collections.list(context.createBrowser(queue).getEnumeration()).size());
    same(2, Collections.list(context.createBrowser(queue, "n < 2").getEnumeration()).size());
    same("m1499", text(context.createConsumer(queue, "n > 1498 AND JMSPriority = 4")));
    refused(InvalidSelectorRuntimeException.class, () -> context.createConsumer(queue, "n >"));
  }

  static void transactions(JMSContext context, String name) throws Exception {
    Destination jobs = context.createQueue(name);
    Destination results = context.createQueue(name + "-results");
    JMSConsumer reader = context.createConsumer(results);
    context.createProducer().send(jobs, "job");
    try (JMSContext worker = context.createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer = worker.createConsumer(jobs);
      for (int attempt = 1; attempt <= 2; attempt++) {
        same(attempt, consumer.receive(PATIENCE).getIntProperty("JMSXDeliveryCount"));
        worker.createProducer().send(results, "attempt " + attempt);
        same(null, reader.receiveNoWait());
        if (attempt == 1) worker.rollback();
      }
      worker.commit();
    }
    same("attempt 2", text(reader));
    same(null, context.createConsumer(jobs).receiveNoWait());
  }

  static void recoverUpToDlq(JMSContext context, String name) throws Exception {
    Destination queue = context.createQueue(name);
    context.createProducer().setProperty("origin", name).send(queue, "poison");
    for (int attempt = 1; attempt <= 10; attempt++) {
      try (JMSContext worker = context.createContext(JMSContext.CLIENT_ACKNOWLEDGE)) {
        same(attempt, worker.createConsumer(queue).receive(PATIENCE).getIntProperty("JMSXDeliveryCount"));
      }
    }
    same("poison", text(context.createConsumer(context.createQueue("DLQ"), "origin = '" + name + "'")));
  }

  static void closingIsNoFailure(JMSContext context, String name) throws Exception {
    Destination queue = context.createQueue(name);
    for (int n = 0; n < 15; n++) context.createProducer().send(queue, "m" + n);
    for (int n = 0; n < 15; n++) {
      try (JMSConsumer consumer = context.createConsumer(queue)) {
        Message message = consumer.receive(PATIENCE);
        same(List.of("m" + n, false), List.of(message.getBody(String.class), message.getJMSRedelivered()));
      }
    }
  }

  static void delayAndExpiry(JMSContext context, String name) {
    Destination queue = context.createQueue(name);
    long start = System.currentTimeMillis();
    context.createProducer().setDeliveryDelay(700).send(queue, "later");
    context.createProducer().setDeliveryDelay(300).setTimeToLive(1).send(queue, "expired");
    same("later", text(context.createConsumer(queue)));
    same(true, System.currentTimeMillis() >= start + 700);
  }

  static void groups(JMSContext context, String name) {
    Destination queue = context.createQueue(name);
    List<JMSConsumer> consumers = List.of(context.createConsumer(queue), context.createConsumer(queue));
    // Each has given its credit once the broker has answered it.
    for (JMSConsumer consumer : consumers) same(null, consumer.receiveNoWait());
    for (String group : "a b b a a b".split(" ")) {
      context.createProducer().setProperty("JMSXGroupID", group).send(queue, group);
    }
    for (JMSConsumer consumer : consumers) {
      same(1, new HashSet<>(List.of(text(consumer), text(consumer), text(consumer))).size());
    }
  }

  static void temporaryDestinations(JMSContext context, String name) throws Exception {
    TemporaryQueue queue = context.createTemporaryQueue();
    TemporaryTopic topic = context.createTemporaryTopic();
    try (JMSContext server = factory.createContext()) {
      for (Destination replies : List.of(queue, topic)) {
        try (JMSConsumer consumer = context.createConsumer(replies);
            JMSConsumer requests = server.createConsumer(server.createQueue(name))) {
          context.createProducer().setJMSReplyTo(replies).send(context.createQueue(name), "request");
          server.createProducer().send(requests.receive(PATIENCE).getJMSReplyTo(), "reply");
          same("reply", text(consumer));
        }
      }
    }
    queue.delete();
    topic.delete();
  }

  static void durableSubscription(JMSContext context, String name) {
    Topic topic = context.createTopic(name);
    try (JMSContext subscriber = named(name)) {
      subscriber.createDurableConsumer(topic, "sub", "n > 0", false).close();
    }
    for (int n = 0; n < 2; n++) context.createProducer().setProperty("n", n).send(topic, "m" + n);
    try (JMSContext subscriber = named(name)) {
      try (JMSConsumer consumer = subscriber.createDurableConsumer(topic, "sub", "n > 0", false)) {
        same("m1", text(consumer));
      }
      subscriber.unsubscribe("sub");
      refused(InvalidDestinationRuntimeException.class, () -> subscriber.unsubscribe("sub"));
    }
  }

  static void sharedSubscriptions(JMSContext context, String name) {
    Topic topic = context.createTopic(name);
    try (JMSContext other = factory.createContext()) {
      List<JMSConsumer> members = List.of(context.createSharedConsumer(topic, name), other.createSharedConsumer(topic, name));
      for (JMSConsumer member : members) same(null, member.receiveNoWait());
      context.createSharedDurableConsumer(topic, name + "-kept").close();
      context.createProducer().send(topic, "a").send(topic, "b");
      same(Set.of("a", "b"), Set.of(text(members.get(0)), text(members.get(1))));
      try (JMSConsumer kept = other.createSharedDurableConsumer(topic, name + "-kept")) {
        same(List.of("a", "b"), List.of(text(kept), text(kept)));
      }
      other.unsubscribe(name + "-kept");
    }
  }

  static void noLocal(JMSContext context, String name) {
    Topic topic = context.createTopic(name);
    JMSConsumer consumer = context.createConsumer(topic, null, true);
    context.createProducer().send(topic, "own");
    try (JMSContext other = factory.createContext()) {
      other.createProducer().send(topic, "other");
    }
    same("other", text(consumer));
  }

  static void clientIdIsUsedOnce(JMSContext context, String name) {
    try (JMSContext first = named(name); JMSContext second = factory.createContext()) {
      refused(InvalidClientIDRuntimeException.class, () -> second.setClientID(name));
    }
  }
}

import com.azure.messaging.servicebus.*;
import com.azure.messaging.servicebus.administration.models.*;
import com.azure.messaging.servicebus.models.*;
import com.azure.core.util.BinaryData;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.*;
import java.util.concurrent.*;

/** Checks with Microsoft's SDK. Usage: ServiceBusChecks CONNECTION-STRING. */
public class ServiceBusChecks {
  interface Check {
    void run(String queue) throws Exception;
  }

  static final Duration PATIENCE = Duration.ofSeconds(20);
  static ServiceBusClientBuilder builder;

  public static void main(String[] arguments) {
    builder = new ServiceBusClientBuilder().connectionString(arguments[0]);
    check("batch and processor", ServiceBusChecks::batchAndProcessor);
    check("settlements", ServiceBusChecks::settlements);
    check("scheduling", ServiceBusChecks::scheduling);
    check("sessions", ServiceBusChecks::sessions);
    check("rules", ServiceBusChecks::rules);
    check("transaction", ServiceBusChecks::transaction);
    System.exit(0);
  }

  static void check(String title, Check check) {
    try {
      check.run("java-" + UUID.randomUUID());
      System.out.println("PASS " + title);
    } catch (Exception | AssertionError error) {
      error.printStackTrace();
      System.out.println("FAIL " + title);
    }
  }

  static void same(Object expected, Object found) {
    if (!Objects.equals(expected, found)) throw new AssertionError(found + ", not " + expected);
  }

  static ServiceBusSenderClient sender(String queue) {
    return builder.sender().queueName(queue).buildClient();
  }

  static ServiceBusReceiverClient receiver(String queue) {
    return builder.receiver().queueName(queue).buildClient();
  }

  static ServiceBusReceivedMessage take(ServiceBusReceiverClient receiver) {
    return receiver.receiveMessages(1, PATIENCE).iterator().next();
  }

  static List<String> peeked(ServiceBusReceiverClient receiver) {
    return receiver.peekMessages(10, 1).stream().map(it -> it.getBody().toString()).toList();
  }

  static void batchAndProcessor(String queue) throws Exception {
    ServiceBusSenderClient sender = sender(queue);
    ServiceBusMessageBatch batch = sender.createMessageBatch();
    for (int n = 0; n < 50; n++) batch.tryAddMessage(new ServiceBusMessage("m").setSubject("s" + n));
    sender.sendMessages(batch);
    BlockingQueue<String> subjects = new LinkedBlockingQueue<>();
    try (ServiceBusProcessorClient processor = builder.processor().queueName(queue)
        .processMessage(it -> subjects.add(it.getMessage().getSubject()))
        .processError(it -> subjects.add(it.getException().toString())).buildProcessorClient()) {
      processor.start();
      for (int n = 0; n < 50; n++) same("s" + n, subjects.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS));
    }
  }

  static void settlements(String queue) {
    sender(queue).sendMessage(new ServiceBusMessage("job"));
    ServiceBusReceiverClient receiver = receiver(queue);
    receiver.abandon(take(receiver), new AbandonOptions().setPropertiesToModify(Map.of("step", 1)));
    ServiceBusReceivedMessage message = take(receiver);
    same(List.of(1L, 1), List.of(message.getDeliveryCount(), message.getApplicationProperties().get("step")));
    same(true, receiver.renewMessageLock(message).isAfter(OffsetDateTime.now()));
    receiver.defer(message);
    receiver.deadLetter(receiver.receiveDeferredMessage(message.getSequenceNumber()),
        new DeadLetterOptions().setDeadLetterReason("why"));
    ServiceBusReceiverClient dead = builder.receiver().queueName(queue).subQueue(SubQueue.DEAD_LETTER_QUEUE).buildClient();
    same("why", (message = take(dead)).getDeadLetterReason());
    dead.complete(message);
    same(List.of(), peeked(dead));
  }

  static void scheduling(String queue) {
    ServiceBusSenderClient sender = sender(queue);
    long number = sender.scheduleMessage(new ServiceBusMessage("never"), OffsetDateTime.now().plusHours(1));
    same(ServiceBusMessageState.SCHEDULED, receiver(queue).peekMessage().getState());
    sender.cancelScheduledMessage(number);
    sender.scheduleMessage(new ServiceBusMessage("soon"), OffsetDateTime.now().plusSeconds(1));
    same("soon", take(receiver(queue)).getBody().toString());
  }

  static void sessions(String id) {
    sender("sessions").sendMessage(new ServiceBusMessage("first").setSessionId(id));
    try (ServiceBusReceiverClient session = builder.sessionReceiver().queueName("sessions").buildClient().acceptNextSession()) {
      same(id, session.getSessionId());
      session.setSessionState(BinaryData.fromString("state").toBytes());
      same("state", new String(session.getSessionState()));
      same(true, session.renewSessionLock().isAfter(OffsetDateTime.now()));
      session.complete(take(session));
    }
  }

  static void rules(String subscription) {
    ServiceBusRuleManagerClient rules = builder.ruleManager().topicName("events").subscriptionName(subscription).buildClient();
    rules.deleteRule("$Default");
    rules.createRule("sql", new CreateRuleOptions(new SqlRuleFilter("n > 1")));
    rules.createRule("label", new CreateRuleOptions(new CorrelationRuleFilter().setLabel("x")));
    same(List.of("sql", "label"), rules.listRules().stream().map(RuleProperties::getName).toList());
    builder.sender().topicName("events").buildClient()
        .sendMessages(List.of(new ServiceBusMessage("no"), new ServiceBusMessage("yes").setSubject("x")));
    same(List.of("yes"), peeked(builder.receiver().topicName("events").subscriptionName(subscription).buildClient()));
  }

  static void transaction(String queue) {
    ServiceBusSenderClient sender = sender(queue);
    ServiceBusReceiverClient receiver = receiver(queue);
    sender.sendMessage(new ServiceBusMessage("job"));
    ServiceBusTransactionContext transaction = sender.createTransaction();
    receiver.complete(take(receiver), new CompleteOptions().setTransactionContext(transaction));
    sender.sendMessage(new ServiceBusMessage("result"), transaction);
    same(List.of("job"), peeked(receiver));
    sender.commitTransaction(transaction);
    same(List.of("result"), peeked(receiver));
  }
}

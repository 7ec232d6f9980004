import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.Recoverable;
import com.rabbitmq.client.RecoveryListener;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Usage: Checks HOST PORT VIRTUAL_HOST... Prints PASS or FAIL for each check. After printing
 * RESTART, it waits for a line that says the broker was killed and is back.
 */
public class Checks {
  static final int PATIENCE_SECONDS = 30;

  interface Step<T> {
    void on(T subject) throws Exception;
  }

  public static void main(String[] arguments) {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost(arguments[0]);
    factory.setPort(Integer.parseInt(arguments[1]));
    factory.setNetworkRecoveryInterval(200);
    factory.setChannelRpcTimeout(PATIENCE_SECONDS * 1000);
    for (int i = 2; i < arguments.length; i++) {
      factory.setVirtualHost(arguments[i]);
      run(factory, "publish", Checks::publish);
      run(factory, "consume", Checks::consume);
      run(factory, "confirms", Checks::confirms);
      run(factory, "transactions", Checks::transactions);
      run(factory, "passive declares", Checks::passiveDeclares);
      run(factory, "passive declares of what is missing", Checks::passiveDeclaresOfMissing);
      run(factory, "recovery", Checks::recovery);
    }
  }

  static void run(ConnectionFactory factory, String name, Step<Connection> check) {
    String verdict = "PASS";
    try (Connection connection = factory.newConnection()) {
      check.on(connection);
    } catch (Exception | AssertionError failure) {
      failure.printStackTrace();
      verdict = "FAIL";
    }
    System.out.println(verdict + " " + name + " on " + factory.getVirtualHost());
  }

  static void publish(Connection connection) throws Exception {
    Channel channel = connection.createChannel();
    String queue = channel.queueDeclare().getQueue();
    channel.queueBind(queue, "amq.topic", "orders.*");
    String body = "larger than a frame ".repeat(20_000);
    var properties =
        new AMQP.BasicProperties.Builder().messageId("m1").headers(Map.of("n", 7L)).build();
    channel.basicPublish("amq.topic", "refunds.new", null, new byte[1]);
    channel.basicPublish("amq.topic", "orders.new", properties, body.getBytes(UTF_8));
    GetResponse got = channel.basicGet(queue, true);
    expect(body, new String(got.getBody(), UTF_8));
    expect(properties, got.getProps());
    expect(0, got.getMessageCount());
  }

  static void consume(Connection connection) throws Exception {
    Channel channel = connection.createChannel();
    String queue = channel.queueDeclare().getQueue();
    send(channel, "", queue, "first");
    send(channel, "", queue, "second");
    channel.basicQos(1);
    var deliveries = subscribe(channel, queue);
    channel.basicNack(next(deliveries, "first").getEnvelope().getDeliveryTag(), false, true);
    Delivery again = next(deliveries, "first");
    expect(true, again.getEnvelope().isRedeliver());
    expect(1L, channel.messageCount(queue));
    channel.basicAck(again.getEnvelope().getDeliveryTag(), false);
    next(deliveries, "second");
  }

  static void confirms(Connection connection) throws Exception {
    Channel channel = connection.createChannel();
    Map<String, Object> limit = Map.of("x-max-length", 1000, "x-overflow", "reject-publish");
    channel.queueDeclare("confirmed", true, false, false, limit);
    var returned = new CompletableFuture<Integer>();
    channel.addReturnListener(message -> returned.complete(message.getReplyCode()));
    channel.confirmSelect();
    for (int i = 0; i < 1000; i++) send(channel, "", "confirmed", "fits");
    channel.basicPublish("", "nowhere", true, null, new byte[0]);
    expect(true, channel.waitForConfirms(PATIENCE_SECONDS * 1000));
    expect(AMQP.NO_ROUTE, returned.getNow(null));
    send(channel, "", "confirmed", "one too many");
    expect(false, channel.waitForConfirms(PATIENCE_SECONDS * 1000));
    expect(1000L, channel.messageCount("confirmed"));
  }

  static void transactions(Connection connection) throws Exception {
    Channel channel = connection.createChannel();
    channel.queueDeclare("transacted", true, false, false, null);
    channel.txSelect();
    send(channel, "", "transacted", "dropped");
    channel.txRollback();
    send(channel, "", "transacted", "kept");
    expect(0L, channel.messageCount("transacted"));
    channel.txCommit();
    for (boolean commits : new boolean[] {false, true}) {
      GetResponse got = channel.basicGet("transacted", false);
      expect("kept", new String(got.getBody(), UTF_8));
      channel.basicAck(got.getEnvelope().getDeliveryTag(), false);
      if (commits) channel.txCommit();
      else channel.txRollback();
      channel.basicRecover();
      expect(commits ? 0L : 1L, channel.messageCount("transacted"));
    }
  }

  /** The names are the same on every virtual host, so the counts show that hosts are apart. */
  static void passiveDeclares(Connection connection) throws Exception {
    Channel channel = connection.createChannel();
    channel.exchangeDeclare("present", "fanout", true);
    channel.queueDeclare("present", true, false, false, null);
    send(channel, "", "present", "one");
    channel.exchangeDeclarePassive("present");
    channel.exchangeDeclarePassive("amq.direct");
    expect(1, channel.queueDeclarePassive("present").getMessageCount());
  }

  static void passiveDeclaresOfMissing(Connection connection) throws Exception {
    expectNotFound(connection, other -> other.queueDeclarePassive("missing"));
    expectNotFound(connection, other -> other.exchangeDeclarePassive("missing"));
  }

  static void recovery(Connection connection) throws Exception {
    Channel channel = connection.createChannel();
    // None of these three survives a restart, so the client has to make them again.
    channel.exchangeDeclare("events", "fanout");
    String queue = channel.queueDeclare().getQueue();
    channel.queueBind(queue, "events", "");
    var events = subscribe(channel, queue);

    channel.queueDeclare("jobs", true, false, false, null);
    var jobs = subscribe(channel, "jobs");
    send(channel, "", "jobs", "unacknowledged");
    next(jobs, "unacknowledged");

    var recovered = new CompletableFuture<Void>();
    ((Recoverable) connection)
        .addRecoveryListener(
            new RecoveryListener() {
              public void handleRecoveryStarted(Recoverable ignored) {}

              public void handleRecovery(Recoverable ignored) {
                recovered.complete(null);
              }
            });
    System.out.println("RESTART");
    expect((int) '\n', System.in.read());
    recovered.get(PATIENCE_SECONDS, SECONDS);

    expect(true, next(jobs, "unacknowledged").getEnvelope().isRedeliver());
    send(channel, "events", "", "after");
    next(events, "after");
  }

  static void send(Channel channel, String exchange, String key, String body) throws IOException {
    channel.basicPublish(exchange, key, MessageProperties.PERSISTENT_BASIC, body.getBytes(UTF_8));
  }

  static BlockingQueue<Delivery> subscribe(Channel channel, String queue) throws IOException {
    var deliveries = new LinkedBlockingQueue<Delivery>();
    channel.basicConsume(queue, false, (tag, delivery) -> deliveries.add(delivery), tag -> {});
    return deliveries;
  }

  static Delivery next(BlockingQueue<Delivery> deliveries, String body) throws Exception {
    Delivery delivery = deliveries.poll(PATIENCE_SECONDS, SECONDS);
    expect(body, delivery == null ? null : new String(delivery.getBody(), UTF_8));
    return delivery;
  }

  static void expectNotFound(Connection connection, Step<Channel> request) throws Exception {
    Channel channel = connection.createChannel();
    try {
      request.on(channel);
    } catch (IOException refusal) {
      var close = (AMQP.Channel.Close) ((ShutdownSignalException) refusal.getCause()).getReason();
      expect(AMQP.NOT_FOUND, close.getReplyCode());
      return;
    }
    throw new AssertionError("the request succeeded");
  }

  static void expect(Object wanted, Object got) {
    if (!Objects.equals(wanted, got)) throw new AssertionError("wanted " + wanted + ", got " + got);
  }
}

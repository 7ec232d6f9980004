import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;

/** Serves AMQP and STOMP on loopback until its input ends. Usage: EmbeddedArtemis PORT. */
public class EmbeddedArtemis {
  public static void main(String[] arguments) throws Exception {
    // The dead-letter address is that of the stock broker.xml.
    var configuration = new ConfigurationImpl()
        .setPersistenceEnabled(false)
        .setSecurityEnabled(false)
        .setJMXManagementEnabled(false)
        .addAcceptorConfiguration("all", "tcp://127.0.0.1:" + arguments[0] + "?protocols=AMQP,STOMP")
        .addAddressSetting("#", new AddressSettings().setDeadLetterAddress(SimpleString.of("DLQ")))
        .addQueueConfiguration(QueueConfiguration.of("DLQ").setRoutingType(RoutingType.ANYCAST));
    new EmbeddedActiveMQ().setConfiguration(configuration).start();
    System.out.println("READY");
    System.in.read();
    System.exit(0);
  }
}

// Checks with Microsoft's Service Bus SDK, and with RabbitMQ's own AMQP 1.0 client.
// Usage: checks CONNECTION-STRING AMQP-URL. Prints PASS or FAIL and the name of each.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"time"

	bus "github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	rabbit "github.com/rabbitmq/rabbitmq-amqp-go-client/pkg/rabbitmqamqp"
)

var (
	ctx    context.Context
	client *bus.Client
)

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func same(expected, found any) {
	if !reflect.DeepEqual(expected, found) {
		panic(fmt.Sprint(found, ", not ", expected))
	}
}

func check(title string, run func(name string)) {
	var cancel context.CancelFunc
	ctx, cancel = context.WithTimeout(context.Background(), 20*time.Second)
	defer func() {
		cancel()
		if failure := recover(); failure != nil {
			fmt.Fprintln(os.Stderr, title, failure)
			fmt.Println("FAIL", title)
		}
	}()
	run(fmt.Sprint("go-", time.Now().UnixNano()))
	fmt.Println("PASS", title)
}

func take(receiver *bus.Receiver) *bus.ReceivedMessage {
	return must(receiver.ReceiveMessages(ctx, 1, nil))[0]
}

func send(queue string, message *bus.Message) {
	ok(must(client.NewSender(queue, nil)).SendMessage(ctx, message, nil))
}

func batch(queue string) {
	sender := must(client.NewSender(queue, nil))
	messages := must(sender.NewMessageBatch(ctx, nil))
	for n := range 50 {
		ok(messages.AddMessage(&bus.Message{Body: []byte{byte(n)}}, nil))
	}
	ok(sender.SendMessageBatch(ctx, messages, nil))
	options := bus.ReceiverOptions{ReceiveMode: bus.ReceiveModeReceiveAndDelete}
	receiver := must(client.NewReceiverForQueue(queue, &options))
	for n := range 50 {
		same([]byte{byte(n)}, take(receiver).Body)
	}
}

func settlements(queue string) {
	send(queue, &bus.Message{Body: []byte("job")})
	receiver := must(client.NewReceiverForQueue(queue, nil))
	changes := map[string]any{"step": "one"}
	ok(receiver.AbandonMessage(ctx, take(receiver), &bus.AbandonMessageOptions{PropertiesToModify: changes}))
	message := take(receiver)
	same([]any{uint32(2), changes}, []any{message.DeliveryCount, message.ApplicationProperties})
	ok(receiver.RenewMessageLock(ctx, message, nil))
	ok(receiver.DeferMessage(ctx, message, nil))
	deferred := must(receiver.ReceiveDeferredMessages(ctx, []int64{*message.SequenceNumber}, nil))
	reason := "why"
	ok(receiver.DeadLetterMessage(ctx, deferred[0], &bus.DeadLetterOptions{Reason: &reason}))
	dead := must(client.NewReceiverForQueue(queue, &bus.ReceiverOptions{SubQueue: bus.SubQueueDeadLetter}))
	message = take(dead)
	same(&reason, message.DeadLetterReason)
	ok(dead.CompleteMessage(ctx, message, nil))
	var refusal *bus.Error
	same(true, errors.As(dead.RenewMessageLock(ctx, message, nil), &refusal) && refusal.Code == bus.CodeLockLost)
}

func scheduling(queue string) {
	sender, receiver := must(client.NewSender(queue, nil)), must(client.NewReceiverForQueue(queue, nil))
	numbers := must(sender.ScheduleMessages(ctx, []*bus.Message{{}}, time.Now().Add(time.Hour), nil))
	same(bus.MessageStateScheduled, must(receiver.PeekMessages(ctx, 5, nil))[0].State)
	ok(sender.CancelScheduledMessages(ctx, numbers, nil))
	must(sender.ScheduleMessages(ctx, []*bus.Message{{Body: []byte("soon")}}, time.Now().Add(time.Second), nil))
	same("soon", string(take(receiver).Body))
}

func sessions(id string) {
	send("sessions", &bus.Message{SessionID: &id})
	session := must(client.AcceptNextSessionForQueue(ctx, "sessions", nil))
	same(id, session.SessionID())
	ok(session.SetSessionState(ctx, []byte("state"), nil))
	same("state", string(must(session.GetSessionState(ctx, nil))))
	ok(session.RenewSessionLock(ctx, nil))
	ok(session.CompleteMessage(ctx, must(session.ReceiveMessages(ctx, 1, nil))[0], nil))
}

func subscriptions(string) {
	subject := "order"
	send("events", &bus.Message{Body: []byte("small"), Subject: &subject})
	send("events", &bus.Message{Body: []byte("large"), Subject: &subject, ApplicationProperties: map[string]any{"size": 9}})
	same("large", string(take(must(client.NewReceiverForSubscription("events", "large", nil))).Body))
}

func rabbitmq(name string) {
	connection := must(rabbit.Dial(ctx, os.Args[2], nil))
	management := connection.Management()
	must(management.DeclareExchange(ctx, &rabbit.TopicExchangeSpecification{Name: name}))
	same(name, must(management.DeclareQueue(ctx, &rabbit.QuorumQueueSpecification{Name: name})).Name())
	binding := rabbit.ExchangeToQueueBindingSpecification{SourceExchange: name, DestinationQueue: name, BindingKey: "a.#"}
	path := must(management.Bind(ctx, &binding))
	publisher := must(connection.NewPublisher(ctx, &rabbit.ExchangeAddress{Exchange: name, Key: "a.b"}, nil))
	same(&rabbit.StateAccepted{}, must(publisher.Publish(ctx, rabbit.NewMessage([]byte("job")))).Outcome)
	delivery := must(must(connection.NewConsumer(ctx, name, nil)).Receive(ctx))
	same("job", string(delivery.Message().GetData()))
	ok(delivery.Accept(ctx))
	ok(management.Unbind(ctx, path))
	same(&rabbit.StateReleased{}, must(publisher.Publish(ctx, rabbit.NewMessage(nil))).Outcome)
	ok(management.DeleteQueue(ctx, name))
	ok(management.DeleteExchange(ctx, name))
}

func main() {
	client = must(bus.NewClientFromConnectionString(os.Args[1], nil))
	check("batch", batch)
	check("settlements", settlements)
	check("scheduling", scheduling)
	check("sessions", sessions)
	check("subscriptions", subscriptions)
	check("RabbitMQ's client", rabbitmq)
}

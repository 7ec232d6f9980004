package main

import (
	"time"

	"github.com/segmentio/kafka-go"
)

type kafkaGo struct{}

func (kafkaGo) create(topic string) {
	connection := must(kafka.DialContext(ctx, "tcp", seeds[0]))
	defer connection.Close()
	ok(connection.CreateTopics(
		kafka.TopicConfig{Topic: topic, NumPartitions: partitions, ReplicationFactor: 1}))
	awaitLeaders(topic)
}

func (kafkaGo) produce(topic, codec string, records []record) {
	// The shared transport would go on for seconds with metadata that lacks the topic.
	transport := &kafka.Transport{}
	defer transport.CloseIdleConnections()
	// Without acks, which is its default, the writers of one check could overtake each other.
	writer := kafka.Writer{
		Addr: kafka.TCP(seeds...), Topic: topic, Transport: transport, RequiredAcks: kafka.RequireAll,
	}
	if codec != "" {
		ok(writer.Compression.UnmarshalText([]byte(codec)))
	}
	var batch []kafka.Message
	for _, each := range records {
		batch = append(batch, kafka.Message{
			Key:     []byte(each.key),
			Value:   []byte(each.value),
			Headers: []kafka.Header{{Key: "h", Value: []byte(each.header)}},
			Time:    time.UnixMilli(each.millis),
		})
	}
	ok(writer.WriteMessages(ctx, batch...))
	ok(writer.Close())
}

func (kafkaGo) consume(topic string, count int) (found []record) {
	reader := kafka.NewReader(kafka.ReaderConfig{Brokers: seeds, Topic: topic, GroupID: topic})
	defer reader.Close()
	for range count {
		it := must(reader.ReadMessage(ctx))
		found = append(found, record{
			string(it.Key), string(it.Value), string(it.Headers[0].Value),
			it.Time.UnixMilli(), it.Partition, it.Offset,
		})
	}
	return found
}

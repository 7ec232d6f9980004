package main

import (
	"context"
	"sync"
	"time"

	"github.com/IBM/sarama"
)

type saramaGo struct{}

func (saramaGo) create(topic string) {
	admin := must(sarama.NewClusterAdmin(seeds, sarama.NewConfig()))
	defer admin.Close()
	detail := sarama.TopicDetail{NumPartitions: partitions, ReplicationFactor: 1}
	ok(admin.CreateTopic(topic, &detail, false))
	awaitLeaders(topic)
}

func (saramaGo) produce(topic, codec string, records []record) {
	config := sarama.NewConfig()
	config.Producer.Return.Successes = true
	if codec != "" {
		ok(config.Producer.Compression.UnmarshalText([]byte(codec)))
	}
	producer := must(sarama.NewSyncProducer(seeds, config))
	defer producer.Close()
	var batch []*sarama.ProducerMessage
	for _, each := range records {
		batch = append(batch, &sarama.ProducerMessage{
			Topic:     topic,
			Key:       sarama.StringEncoder(each.key),
			Value:     sarama.StringEncoder(each.value),
			Headers:   []sarama.RecordHeader{{Key: []byte("h"), Value: []byte(each.header)}},
			Timestamp: time.UnixMilli(each.millis),
		})
	}
	ok(producer.SendMessages(batch))
}

func (saramaGo) consume(topic string, count int) []record {
	config := sarama.NewConfig()
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	group := must(sarama.NewConsumerGroup(seeds, topic, config))
	defer group.Close()
	session, finish := context.WithCancel(ctx)
	defer finish()
	handler := taker{wanted: count, finish: finish}
	for session.Err() == nil {
		ok(group.Consume(session, []string{topic}, &handler))
	}
	return handler.found
}

// Takes from all its partitions at once, until it has enough.
type taker struct {
	sync.Mutex
	wanted int
	found  []record
	finish func()
}

func (*taker) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (*taker) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (t *taker) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for it := range claim.Messages() {
		t.Lock()
		if len(t.found) < t.wanted {
			t.found = append(t.found, record{
				string(it.Key), string(it.Value), string(it.Headers[0].Value),
				it.Timestamp.UnixMilli(), int(it.Partition), it.Offset,
			})
			session.MarkMessage(it, "")
		}
		if len(t.found) == t.wanted {
			t.finish()
		}
		t.Unlock()
	}
	return nil
}

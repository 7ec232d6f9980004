package main

import (
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

type franzGo struct{}

func franzClient(options ...kgo.Opt) *kgo.Client {
	return must(kgo.NewClient(append(options, kgo.SeedBrokers(seeds...))...))
}

func (franzGo) create(topic string) {
	client := franzClient()
	defer client.Close()
	must(kadm.NewClient(client).CreateTopic(ctx, partitions, 1, nil, topic))
	awaitLeaders(topic)
}

// Kafka creates a topic after it has answered, and a write retried meanwhile may lose its place.
func awaitLeaders(topic string) {
	for {
		client := franzClient()
		ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topic)
		client.Close()
		if err == nil && ends.Error() == nil && len(ends[topic]) == partitions {
			return
		}
		ok(ctx.Err())
		time.Sleep(50 * time.Millisecond)
	}
}

func (franzGo) produce(topic, codec string, records []record) {
	options := []kgo.Opt{kgo.DefaultProduceTopic(topic)}
	if codec != "" {
		options = append(options, kgo.ProducerBatchCompression(map[string]kgo.CompressionCodec{
			"gzip":   kgo.GzipCompression(),
			"snappy": kgo.SnappyCompression(),
			"lz4":    kgo.Lz4Compression(),
			"zstd":   kgo.ZstdCompression(),
		}[codec]))
	}
	client := franzClient(options...)
	defer client.Close()
	var batch []*kgo.Record
	for _, each := range records {
		batch = append(batch, &kgo.Record{
			Key:       []byte(each.key),
			Value:     []byte(each.value),
			Headers:   []kgo.RecordHeader{{Key: "h", Value: []byte(each.header)}},
			Timestamp: time.UnixMilli(each.millis),
		})
	}
	ok(client.ProduceSync(ctx, batch...).FirstErr())
}

func (franzGo) consume(topic string, count int) (found []record) {
	client := franzClient(kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic))
	defer client.Close()
	for len(found) < count {
		fetches := client.PollRecords(ctx, count-len(found))
		ok(fetches.Err())
		for it := range fetches.RecordsAll() {
			found = append(found, record{
				string(it.Key), string(it.Value), string(it.Headers[0].Value),
				it.Timestamp.UnixMilli(), int(it.Partition), it.Offset,
			})
		}
	}
	ok(client.CommitUncommittedOffsets(ctx))
	return found
}

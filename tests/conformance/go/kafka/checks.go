// The same checks with franz-go, kafka-go and sarama, each on its default settings.
// Usage: checks BOOTSTRAP. Prints PASS or FAIL and the name of each.
package main

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"time"
)

const partitions = 3

var (
	ctx   context.Context
	seeds []string
)

// What all three libraries can say of a record.
type record struct {
	key, value, header string
	millis             int64
	partition          int
	offset             int64
}

// A library. The group that reads a topic has the topic's name.
type library interface {
	create(topic string)
	// Leaves the choice of partitions to the library. An empty codec is its default.
	produce(topic, codec string, records []record)
	// Joins the group, takes and commits that many records, and leaves.
	consume(topic string, count int) []record
}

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

func check(title string, run func(topic string)) {
	var cancel context.CancelFunc
	ctx, cancel = context.WithTimeout(context.Background(), 60*time.Second)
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

func numbered(from, to int) (records []record) {
	now := time.Now().UnixMilli()
	for n := from; n < to; n++ {
		records = append(records, record{
			key:    fmt.Sprint("key ", n%20),
			value:  fmt.Sprint("value ", n),
			header: fmt.Sprint("header ", n),
			millis: now - int64(to-n),
		})
	}
	return records
}

// Each record came once and intact, in the order of its partition's offsets, which have no gaps.
func compare(sent, found []record) {
	places := map[record]int{}
	for place, each := range sent {
		places[each] = place
	}
	same(len(sent), len(found))
	offsets, latest := map[int]int64{}, map[int]int{}
	for _, each := range found {
		partition := each.partition
		same(offsets[partition], each.offset)
		offsets[partition]++
		each.partition, each.offset = 0, 0
		place, isKnown := places[each]
		if !isKnown || place < latest[partition] {
			panic(fmt.Sprint(each, " is changed, repeated or out of order"))
		}
		latest[partition] = place
		delete(places, each)
	}
	same(partitions, len(offsets))
}

func main() {
	seeds = os.Args[1:]
	names := []string{"franz-go", "kafka-go", "sarama"}
	libraries := []library{franzGo{}, kafkaGo{}, saramaGo{}}
	for i, it := range libraries {
		check(names[i]+": a group resumes at its commits", func(topic string) {
			it.create(topic)
			sent := numbered(0, 600)
			it.produce(topic, "", sent[:300])
			found := it.consume(topic, 300)
			it.produce(topic, "", sent[300:])
			compare(sent, append(found, it.consume(topic, 300)...))
		})
		next := (i + 1) % len(libraries)
		check(names[i]+": all four codecs, read by "+names[next], func(topic string) {
			it.create(topic)
			sent := numbered(0, 1200)
			for n, codec := range []string{"gzip", "snappy", "lz4", "zstd"} {
				it.produce(topic, codec, sent[300*n:300*(n+1)])
			}
			compare(sent, libraries[next].consume(topic, len(sent)))
		})
		check(names[i]+": its commits are taken up by "+names[next], func(topic string) {
			it.create(topic)
			sent := numbered(0, 300)
			it.produce(topic, "", sent)
			found := it.consume(topic, 130)
			compare(sent, append(found, libraries[next].consume(topic, 170)...))
		})
	}
}

// Loads one partition of a Kafka broker through librdkafka, and prints one JSON object.
// Usage: kafka_load produce|consume BOOTSTRAP TOPIC SIZE SECONDS
// A consumer reads the partition from its start, again and again until the time is up.

#include <librdkafka/rdkafka.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { patience_ms = 120000, between_clock_reads = 1000 };

typedef struct {
  rd_kafka_t* client;
  rd_kafka_topic_t* topic;
  char* payload;
  size_t size;
  double until;
  int64_t next_offset;
} Load;

static void require(int holds, const char* failure) {
  if (!holds) {
    fprintf(stderr, "%s\n", failure);
    exit(1);
  }
}

static void require_ok(rd_kafka_resp_err_t error) {
  if (error) require(0, rd_kafka_err2str(error));
}

static double read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int has_time(const Load* load) { return read_clock(CLOCK_MONOTONIC) < load->until; }

static void on_delivery(rd_kafka_t*, const rd_kafka_message_t* message, void*) {
  require_ok(message->err);
}

static rd_kafka_t* open_client(int is_producer, const char* bootstrap) {
  static const char* const producing[] = {
      "acks", "all",
      // A report for each record would only cost the client time.
      "delivery.report.only.error", "true", NULL};
  // With less room the client stops fetching for a second whenever its queue is full.
  static const char* const consuming[] = {
      "queued.min.messages", "1000000", "queued.max.messages.kbytes", "1000000",
      // The fetch that follows a pass waits this long, and the next pass waits for it.
      "fetch.wait.max.ms", "1", NULL};
  char failure[512];
  rd_kafka_conf_t* settings = rd_kafka_conf_new();
  require(!rd_kafka_conf_set(settings, "bootstrap.servers", bootstrap, failure, sizeof failure),
          failure);
  for (const char* const* it = is_producer ? producing : consuming; *it; it += 2) {
    require(!rd_kafka_conf_set(settings, it[0], it[1], failure, sizeof failure), failure);
  }
  if (is_producer) rd_kafka_conf_set_dr_msg_cb(settings, on_delivery);
  rd_kafka_t* client = rd_kafka_new(is_producer ? RD_KAFKA_PRODUCER : RD_KAFKA_CONSUMER, settings,
                                    failure, sizeof failure);
  require(client != NULL, failure);
  return client;
}

static int64_t end_offset(const Load* load) {
  int64_t first = 0;
  int64_t end = 0;
  require_ok(rd_kafka_query_watermark_offsets(load->client, rd_kafka_topic_name(load->topic), 0,
                                              &first, &end, patience_ms));
  return end;
}

static void send_records(const Load* load, int count) {
  for (int sent = 0; sent < count; ++sent) {
    if (rd_kafka_produce(load->topic, 0, RD_KAFKA_MSG_F_BLOCK, load->payload, load->size, NULL, 0,
                         NULL)) {
      require_ok(rd_kafka_last_error());
    }
  }
  rd_kafka_poll(load->client, 0);
}

static int64_t produce(const Load* load) {
  int64_t count = 0;
  for (; has_time(load); count += between_clock_reads) send_records(load, between_clock_reads);
  require_ok(rd_kafka_flush(load->client, patience_ms));
  return count;
}

static void on_record(rd_kafka_message_t* record, void* context) {
  Load* load = context;
  require_ok(record->err);
  require(record->offset == load->next_offset++, "a record is missing or out of order");
  require(record->len == load->size, "a record has the wrong size");
  if (record->offset % between_clock_reads == 0) {
    require(!memcmp(record->payload, load->payload, load->size), "a record is damaged");
  }
}

static int64_t consume(Load* load, int64_t end) {
  int64_t count = 0;
  for (; has_time(load); count += load->next_offset) {
    load->next_offset = 0;
    require(!rd_kafka_consume_start(load->topic, 0, 0), "could not start to consume");
    while (load->next_offset < end && has_time(load)) {
      require(rd_kafka_consume_callback(load->topic, 0, patience_ms, on_record, load) > 0,
              "no record came");
    }
    rd_kafka_consume_stop(load->topic, 0);
  }
  return count;
}

int main(int argument_count, char** arguments) {
  require(argument_count == 6, "usage: kafka_load produce|consume BOOTSTRAP TOPIC SIZE SECONDS");
  const int is_producer = !strcmp(arguments[1], "produce");
  Load load = {.client = open_client(is_producer, arguments[2])};
  load.topic = rd_kafka_topic_new(load.client, arguments[3], NULL);
  load.size = strtoul(arguments[4], NULL, 10);
  load.payload = malloc(load.size);
  require(load.topic && load.payload, "could not set up");
  unsigned seed = 1;
  for (size_t at = 0; at < load.size; ++at) load.payload[at] = (char)rand_r(&seed);
  if (is_producer) {
    // The topic is made by its first record, which is not timed.
    send_records(&load, 1);
    require_ok(rd_kafka_flush(load.client, patience_ms));
  }
  const int64_t end = end_offset(&load);

  const double started_at = read_clock(CLOCK_REALTIME);
  const double start = read_clock(CLOCK_MONOTONIC);
  const double cpu_before = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  load.until = start + atof(arguments[5]);
  const int64_t count = is_producer ? produce(&load) : consume(&load, end);
  const double seconds = read_clock(CLOCK_MONOTONIC) - start;
  const double cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu_before;

  require(!is_producer || end_offset(&load) == end + count, "records were lost or repeated");
  printf(
      "{\"started_at_unix_ms\": %.0f, \"seconds\": %f, \"messages_per_second\": %f, "
      "\"cpu_seconds\": %f}\n",
      started_at * 1000, seconds, (double)count / seconds, cpu);
  return 0;
}

# shellcheck shell=bash
# The steps of each example, in a function of its name. A step that fails ends the run.

# shellcheck disable=SC2034  # examples/run lists them.
examples=(
  redis-orders 'C++ to Python and back, over Redis'
  rabbitmq-orders 'The same over AMQP 0-9-1'
  sqs-orders 'The same over SQS'
  pulsar-orders 'The same over Pulsar'
  kafka-orders 'The same over Kafka'
  artemis-orders 'The same over AMQP 1.0, and from STOMP'
  asb-orders 'The same over Azure Service Bus'
  idempotency-payments 'A payment that Python sends twice is charged once'
  idempotency-inmemory 'The same in one process, with no broker'
  dlq-redrive 'Failed jobs are inspected and sent back'
  otel-tracing 'One OpenTelemetry trace from Python to C++'
  outbox-initorm 'Jobs commit with their orders in SQLite, and are relayed'
  schema-validation 'Data that breaks its schema is not published'
)

queue=${QUEUE:-orders}

# Every program takes the broker and the queue, and then arguments of its own.
in_cpp() { "$KOINE_EXAMPLES/$1" "${url:?}" "$queue" "${@:2}"; }
in_python() { "${venv:?}/bin/python" "${root:?}/examples/python/$1.py" "$url" "$queue" "${@:2}"; }

both_ways() {
  in_cpp produce "$1"
  in_python consume "$1"
  echo
  in_python produce "$1"
  in_cpp consume "$1"
}

redis_orders() {
  use_redis
  both_ways catalog
}

rabbitmq_orders() {
  use_rabbitmq
  both_ways shipping
}

sqs_orders() {
  use_sqs
  in_python prepare
  both_ways catalog
}

pulsar_orders() {
  use_pulsar
  in_python prepare
  both_ways shipping
}

kafka_orders() {
  use_kafka
  in_python prepare
  both_ways shipping
}

artemis_orders() {
  use_artemis
  both_ways shipping
  [[ -n $stomp_url ]] || return 0
  printf '\nFrom STOMP to AMQP 1.0:\n'
  url=$stomp_url in_cpp produce shipping
  in_python consume shipping
}

asb_orders() {
  use_service_bus
  both_ways catalog
}

idempotency_payments() {
  use_redis
  queue=${QUEUE:-payments}
  local store=memory://
  [[ $url != redis* ]] || store=$url
  in_python produce_twice
  in_cpp payments "$store"
}

idempotency_inmemory() {
  [[ -z $url ]] || die "this example uses no broker, so it takes no URL"
  url=memory:// queue=payments in_cpp payments memory://
}

dlq_redrive() {
  use_redis
  in_python produce catalog
  in_cpp redrive
}

otel_tracing() {
  use_redis
  in_python produce_traced | tee "${scratch:?}/output"
  in_cpp tracing | tee --append "$scratch/output"
  local ids
  mapfile -t ids < <(grep -Po '(TraceID|trace_id)=\K\S+' "$scratch/output" | tr --delete -)
  [[ ${#ids[@]} == 3 && ${ids[0]} == "${ids[1]}" && ${ids[1]} == "${ids[2]}" ]] ||
    die "the producer, the job and the consumer are not in one trace"
  echo "[ok] the producer, the job and the consumer are in one trace"
}

outbox_initorm() {
  use_redis
  local dsn=${DB_DSN:-sqlite:$scratch/orders.db}
  [[ $dsn =~ ^sqlite:(//)?(.+) ]] || die "DB_DSN must be sqlite:PATH"
  local file=${BASH_REMATCH[2]}
  in_cpp outbox "$file"
  in_python consume_relayed "$file"
}

schema_validation() {
  use_redis
  in_cpp schemas "${REGISTRY:-$root/examples/registry/registry.json}"
}

# shellcheck shell=bash
# Finds an example's broker. Each `use_` function leaves `url` as it was given, or else fills it
# from the variable that BabelQueue's own example reads, or else starts a Koine under `scratch`.

koine_pid=

start_koine() {
  : "${scratch:?}"
  "$KOINE" serve --data-dir "$scratch/data" --ephemeral-ports \
    --ready-file "$scratch/ports.json" >"$scratch/koine.log" 2>&1 &
  koine_pid=$!
  until [[ -e $scratch/ports.json ]]; do
    kill -0 "$koine_pid" 2>/dev/null || die "Koine did not start: $(<"$scratch/koine.log")"
    sleep 0.02
  done
}

stop_koine() {
  if [[ -n $koine_pid ]] && kill "$koine_pid" 2>/dev/null; then wait "$koine_pid" || true; fi
}

# address_of DOOR: where the Koine that was started listens.
address_of() { echo "127.0.0.1:$(grep -Po "\"$1\": *\K[0-9]+" "$scratch/ports.json")"; }

# use_broker FROM_ENVIRONMENT DOOR TEMPLATE: the template is a URL with ADDRESS in it.
use_broker() {
  url=${url:-$1}
  [[ -z $url ]] || return 0
  start_koine
  url=${3/ADDRESS/$(address_of "$2")}
  say "started a broker for this run, at $url"
}

use_redis() { use_broker "${BROKER_URL:-${REDIS_URL:-}}" redis redis://ADDRESS/0; }

use_rabbitmq() { use_broker "${BROKER_URL:-}" amqp amqp://guest:guest@ADDRESS/; }

use_sqs() {
  use_broker "${SQS_ENDPOINT:-}" sqs http://ADDRESS
  [[ $url != http* ]] || url="sqs://${AWS_REGION:-eu-central-1}?endpoint=$url"
  # An emulator takes any keys, but boto3 must have some.
  if [[ -n $koine_pid || ($url =~ endpoint=|:[0-9]+$ && -z ${AWS_ACCESS_KEY_ID:-}) ]]; then
    export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test
  fi
}

use_pulsar() { use_broker "${PULSAR_URL:-}" pulsar pulsar://ADDRESS; }

use_kafka() {
  use_broker "${KAFKA_BROKERS:+kafka://$KAFKA_BROKERS}" kafka kafka://ADDRESS
  [[ $url == *\?* ]] || url+='?group=orders-workers'
}

# Also sets `stomp_url`, if it is known where the same broker speaks STOMP.
use_artemis() {
  use_broker "${ARTEMIS_URL:-}" amqp artemis://ADDRESS
  stomp_url=${ARTEMIS_STOMP:-}
  [[ -z $koine_pid ]] || stomp_url=stomp://$(address_of stomp)
  stomp_url=${stomp_url/#tcp:/stomp:}
}

use_service_bus() {
  local login='SharedAccessKeyName=RootManageSharedAccessKey;SharedAccessKey=SAS_KEY_VALUE'
  use_broker "${ASB_CONNECTION_STRING:-}" amqp \
    "Endpoint=sb://ADDRESS;$login;UseDevelopmentEmulator=true;"
  [[ $url == Endpoint=* ]] || die "this example takes a connection string: Endpoint=sb://..."
}

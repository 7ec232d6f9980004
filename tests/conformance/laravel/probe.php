<?php
// Pushes and pops envelopes with Laravel's own Redis queue, on the orders that tests/probe takes.
// It holds every job until the order `let_go`.

require 'Illuminate/autoload.php';

use Illuminate\Container\Container;
use Illuminate\Queue\RedisQueue;
use Illuminate\Redis\RedisManager;
use Illuminate\Support\Str;

class Orders
{
    private $producer;
    private $source;
    private $held;
    private $deletedCount = 0;

    public function producer($order)
    {
        $this->producer = [$this->open($order), $order['queue']];
        return 0;
    }

    public function publish($order)
    {
        [$queue, $name] = $this->producer;
        $id = (string) Str::uuid();
        $now = (int) (microtime(true) * 1000);
        $queue->pushRaw(json_encode([
            'job' => $order['urn'],
            'trace_id' => (string) Str::uuid(),
            'data' => json_decode($order['data']),
            'meta' => ['id' => $id, 'queue' => $name, 'lang' => 'php', 'schema_version' => 1, 'created_at' => $now],
            'attempts' => 0,
        ]));
        return $id;
    }

    public function work($order)
    {
        $this->source = $this->open($order);
    }

    public function let_go()
    {
        $this->held->delete();
        $this->held = null;
        $this->deletedCount++;
    }

    public function stop()
    {
        $this->source = null;
        write(['event' => 'done', 'deliveries' => $this->deletedCount]);
    }

    // Says whether it is still waiting for a job.
    public function tryToPop()
    {
        if (!$this->source || $this->held) {
            return false;
        }
        if ($this->held = $this->source->pop()) {
            write(['event' => 'job', 'envelope' => $this->held->getRawBody()]);
        }
        return !$this->held;
    }

    private function open($order)
    {
        $container = new Container();
        $url = parse_url($order['url']);
        $server = ['host' => $url['host'], 'port' => $url['port']];
        $redis = new RedisManager($container, 'phpredis', ['default' => $server]);
        $queue = new RedisQueue($redis, $order['queue'], retryAfter: 90, blockFor: 1);
        $queue->setContainer($container);
        return $queue;
    }
}

function write($line)
{
    echo json_encode($line), "\n";
}

function hasOrder()
{
    $streams = [STDIN];
    $none = null;
    return stream_select($streams, $none, $none, 0) > 0;
}

$orders = new Orders();
while (true) {
    if ($orders->tryToPop() && !hasOrder()) {
        continue;
    }
    if (!$line = fgets(STDIN)) {
        break;
    }
    $order = json_decode($line, true);
    write(['reply' => $orders->{$order['op']}($order)]);
}

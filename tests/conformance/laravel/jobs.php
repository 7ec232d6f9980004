<?php
// Laravel's Redis queue and its worker, as tests/interop/job_library.py wants them.

require 'Illuminate/autoload.php';

use Illuminate\Container\Container;
use Illuminate\Contracts\Debug\ExceptionHandler;
use Illuminate\Events\Dispatcher;
use Illuminate\Queue\Capsule\Manager;
use Illuminate\Queue\Worker;
use Illuminate\Queue\WorkerOptions;
use Illuminate\Redis\RedisManager;

class DiaryJob
{
    public function fire($job, $name)
    {
        $isFirstAttempt = $this->note("$name:started") === 1;
        if ($isFirstAttempt && $name === 'flaky') {
            throw new RuntimeException('the first attempt fails');
        }
        if ($isFirstAttempt && $name === 'stuck') {
            sleep(600);
        }
        $job->delete();
        $this->note("$name:finished");
    }

    private function note($event)
    {
        file_put_contents(getenv('JOB_DIARY'), $event . ' ' . microtime(true) . "\n", FILE_APPEND);
        return substr_count(file_get_contents(getenv('JOB_DIARY')), $event);
    }
}

class PrintingHandler implements ExceptionHandler
{
    public function report(Throwable $error)
    {
        fwrite(STDERR, $error->getMessage() . "\n");
    }

    public function shouldReport(Throwable $error)
    {
        return true;
    }

    public function render($request, Throwable $error)
    {
    }

    public function renderForConsole($output, Throwable $error)
    {
    }
}

$container = new Container();
$server = ['host' => '127.0.0.1', 'port' => (int) getenv('REDIS_PORT'), 'password' => ['guest', 'guest']];
$container->instance('redis', new RedisManager($container, 'phpredis', ['default' => $server]));
$queues = new Manager($container);
$queues->addConnection([
    'driver' => 'redis',
    'connection' => 'default',
    'queue' => 'default',
    'retry_after' => 2,
    'block_for' => 1,
]);

if ($argv[1] === 'work') {
    $events = new Dispatcher($container);
    $worker = new Worker($queues->getQueueManager(), $events, new PrintingHandler(), fn () => false);
    $options = new WorkerOptions();
    $options->maxTries = 3;
    $options->sleep = 0;
    $worker->daemon('default', 'default', $options);
} else {
    $queue = $queues->getConnection();
    foreach (array_slice($argv, 2) as $word) {
        [$name, $delay] = explode('=', $word);
        $delay ? $queue->later((int) $delay, 'DiaryJob', $name) : $queue->push('DiaryJob', $name);
    }
}

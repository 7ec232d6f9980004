// Does a little of everything with ioredis or node-redis, and prints what it saw as JSON.
const [library, url, protocolText, add, promote, job] = process.argv.slice(2);
const protocol = Number(protocolText);

const adapters = {
  ioredis: {
    connect: async () => new (require("ioredis"))(url, { protocol }),
    call: (client, ...words) => client.call(...words),
    addTwo: async (client) => {
      const results = await client.multi().eval(add, 1, "jobs", "a").eval(add, 1, "jobs", "b").exec();
      return results.map(([error, result]) => error ?? result);
    },
    hash: (client) => client.hgetall("job"),
    subscribe: (client, hear) => client.on("message", (_, text) => hear(text)).subscribe("news"),
  },
  redis: {
    connect: () => require("redis").createClient({ url, RESP: protocol }).connect(),
    call: (client, ...words) => client.sendCommand(words),
    addTwo: (client) =>
      client
        .multi()
        .eval(add, { keys: ["jobs"], arguments: ["a"] })
        .eval(add, { keys: ["jobs"], arguments: ["b"] })
        .exec(),
    hash: (client) => client.hGetAll("job"),
    subscribe: (client, hear) => client.subscribe("news", hear),
  },
};

async function main() {
  const { connect, call, addTwo, hash, subscribe } = adapters[library];
  const [client, worker, listener] = [await connect(), await connect(), await connect()];
  const seen = { protocol: Number(/resp=(\d)/.exec(await call(client, "CLIENT", "INFO"))[1]) };
  seen.added = await addTwo(client);

  const popped = call(worker, "BLPOP", "mail", "0");
  await call(client, "ZADD", "due", "5", job);
  await call(client, "EVAL", promote, "1", "due", "10");
  seen.promoted = await popped;

  await call(client, "HSET", "job", "state", "active");
  seen.hash = await hash(client);

  let hear;
  const heard = new Promise((resolve) => (hear = resolve));
  await subscribe(listener, hear);
  await call(client, "PUBLISH", "news", "hello");
  seen.heard = await heard;

  console.log(JSON.stringify(seen));
  await Promise.all([client, worker, listener].map((it) => it.quit()));
}

main();

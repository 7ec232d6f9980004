// What people call each door.

/** @type {Map<string, string>} */
const titles = new Map([
  ["amqp", "AMQP"],
  ["amqp10", "AMQP 1.0"],
  ["stomp", "STOMP"],
  ["sqs", "SQS"],
  ["redis", "Redis"],
  ["kafka", "Kafka"],
  ["pulsar", "Pulsar"],
  ["pulsar_http", "Pulsar HTTP"],
  ["bmq", "BlazingMQ"],
  ["http", "HTTP"],
]);

/** @param {string} name */
export const doorTitle = (name) => titles.get(name) ?? name;

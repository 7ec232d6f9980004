// Runs the scenario that the first argument names, with the rest. With none it lists them.
'use strict';

module.exports = async function run(scenarios, open) {
  const [name, ...parameters] = process.argv.slice(2);
  if (name === undefined) return console.log(Object.keys(scenarios).join('\n'));
  // A scenario that waits for what can never come must not end as a success.
  process.exitCode = 1;
  try {
    await scenarios[name](await open(...parameters));
  } catch (error) {
    console.error(error);
    process.exit(1);
  }
  process.exit(0);
};

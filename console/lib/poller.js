const PAUSE_MS = 2000;

/**
 * Calls `poll` again and again, one call at a time and never while the page is hidden.
 * @param {() => Promise<void>} poll
 * @param {AbortSignal} signal Ends it.
 * @returns {() => void} Brings the next call forward.
 */
export function startPolling(poll, signal) {
  let timer = 0;
  let isRunning = false;
  let isWantedAgain = false;

  async function run() {
    clearTimeout(timer);
    isWantedAgain = isRunning;
    if (isRunning || signal.aborted || document.hidden) return;
    isRunning = true;
    try {
      await poll();
    } finally {
      isRunning = false;
      timer = setTimeout(run, isWantedAgain ? 0 : PAUSE_MS);
    }
  }

  document.addEventListener("visibilitychange", run, { signal });
  run();
  return run;
}

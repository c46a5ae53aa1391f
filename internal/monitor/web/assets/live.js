// The stream from a running executor.

const SILENCE_MS = 3000;
const RETRY_MS = 1000;
// A link that died without a word is only noticed by its silence.
const GIVE_UP_MS = 30000;

// watchLive calls onFrame, onValues, and onConnection with "live", "silent" or "lost".
export function watchLive({ onFrame, onValues, onConnection }) {
  let source;
  let timer;
  const after = (ms, act) => {
    clearTimeout(timer);
    timer = setTimeout(act, ms);
  };
  const expectValues = () => after(SILENCE_MS, () => {
    onConnection('silent');
    after(GIVE_UP_MS, connect);
  });

  function connect() {
    source?.close();
    clearTimeout(timer);
    // A browser allows only six connections to a server, so a hidden tab gives up its own.
    if (document.hidden) return;
    source = new EventSource('events');
    expectValues();
    source.addEventListener('frame', (message) => onFrame(JSON.parse(message.data)));
    source.addEventListener('values', (message) => {
      onValues(JSON.parse(message.data));
      onConnection('live');
      expectValues();
    });
    source.addEventListener('error', () => {
      source.close();
      onConnection('lost');
      after(RETRY_MS, connect);
    });
  }

  document.addEventListener('visibilitychange', connect);
  connect();
}

// Makes the real page play a recorded run in virtual time. It is injected before the page's own
// scripts, and stands in for the socket's worker and for the clock.

globalThis.replay = { arrivals: [], nowUs: 0 };
performance.now = () => replay.nowUs / 1000;

const nextFrame = requestAnimationFrame;
let runFrame;
globalThis.requestAnimationFrame = (callback) => {
  runFrame = callback;
};

let report;
globalThis.Worker = class {
  postMessage({ attempt, url }) {
    if (url) report = (news) => this.onmessage({ data: { attempt, ...news } });
  }
};

/** Takes the server's messages, as [microseconds, hex], and the player's clicks with their times. */
replay.open = async (arrivals, clicks) => {
  const { game } = await import(new URL("web/app/main.js", location.href));
  replay.click = (nowUs) => {
    while (clicks[0]?.[0] <= nowUs) game.controls.click(...clicks.shift());
  };
  const bytes = (hex) => Uint8Array.from(hex.match(/../g), (pair) => Number.parseInt(pair, 16));
  replay.arrivals = arrivals.map(([atUs, hex]) => ({ atUs, data: bytes(hex).buffer }));
  report({ isOpen: true });
};

/** Runs a frame at each of some times, after the messages that have arrived by then. */
replay.frames = async (timesUs) => {
  for (const nowUs of timesUs) {
    await new Promise((done) => {
      nextFrame(() => {
        replay.nowUs = nowUs;
        while (replay.arrivals[0]?.atUs <= nowUs) {
          const { atUs, data } = replay.arrivals.shift();
          report({ data, epochMs: performance.timeOrigin + atUs / 1000 });
        }
        replay.click(nowUs);
        runFrame(nowUs / 1000);
        done();
      });
    });
  }
};

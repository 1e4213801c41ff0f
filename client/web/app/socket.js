// A worker that holds the WebSocket. On its own thread it stamps each arrival as it comes, so a slow
// frame on the page is not mistaken for jitter on the link.

/** Each order and report names its attempt, so that a late report of an old socket is known.
 * @typedef {{attempt: number, url?: string, data?: Uint8Array<ArrayBuffer>,
 *   closeCode?: number}} Order */
/** `epochMs` counts from 1970, since the page's clock starts elsewhere than the worker's.
 * @typedef {{attempt: number, epochMs: number, isOpen?: boolean, data?: unknown,
 *   isClosed?: boolean}} Report */

export {};

/** @type {WebSocket | undefined} */
let socket;

/** @param {MessageEvent<Order>} event */
globalThis.onmessage = ({ data: { attempt, url, data, closeCode } }) => {
  /** @param {Partial<Report>} news */
  const report = (news) => postMessage({ attempt, epochMs: performance.timeOrigin + performance.now(), ...news });
  if (closeCode) socket?.close(closeCode);
  if (data && socket?.readyState === WebSocket.OPEN) socket.send(data);
  if (!url) return;
  try {
    socket = new WebSocket(url);
  } catch {
    return report({ isClosed: true });
  }
  socket.binaryType = "arraybuffer";
  socket.onopen = () => report({ isOpen: true });
  socket.onmessage = (message) => report({ data: message.data });
  socket.onclose = () => report({ isClosed: true });
};

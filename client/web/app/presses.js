// Makes every press act on the control that it began on.
//
// A browser sends the click of a touch to whatever lies under the finger when it lifts, even a
// dialogue that the same touch has just opened. It sends no click at all while another finger is
// down. So this module clicks the control itself, and drops the browser's own click.

const CONTROLS = "button, summary, label";
// A press still counts if the control moves from under a pointer that has itself moved less than this.
const STILL_PX = 12;
// The browser's click follows the release within this time.
const ECHO_MS = 700;

export function keepPressesOnTheirControls() {
  /** By pointer. @type {Map<number, {control: HTMLElement, start: PointerEvent}>} */
  const presses = new Map();
  /** @type {PointerEvent | null} */
  let latest = null;
  let releasedMs = -Infinity;

  addEventListener("pointerdown", (start) => {
    latest = start;
    presses.delete(start.pointerId);
    const control = start.target instanceof Element && start.target.closest(`input, ${CONTROLS}`);
    if (start.button || !(control instanceof HTMLElement) || !control.matches(CONTROLS)) return;
    // An action's button follows the pointer itself, and says so by preventing the default.
    if (!start.defaultPrevented && !control.closest(".unarmed")) presses.set(start.pointerId, { control, start });
  });

  addEventListener("pointerup", ({ pointerId, clientX, clientY, timeStamp }) => {
    releasedMs = timeStamp;
    const press = presses.get(pointerId);
    presses.delete(pointerId);
    if (!press?.control.checkVisibility()) return;
    const isStill = Math.hypot(clientX - press.start.clientX, clientY - press.start.clientY) < STILL_PX;
    if (isStill || press.control.contains(document.elementFromPoint(clientX, clientY))) press.control.click();
  });

  /** Fields, sliders and tick boxes work natively, for a press that began on them. @param {MouseEvent} event */
  const dropEcho = (event) => {
    const isEcho = event.isTrusted && event.detail > 0 && event.timeStamp - releasedMs < ECHO_MS;
    if (!isEcho || (event.target instanceof HTMLInputElement && event.target === latest?.target)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", dropEcho, true);
  // After a touch the browser also imitates a mouse button, which would move the focus.
  addEventListener("mousedown", (event) => latest?.pointerType === "touch" && dropEcho(event), true);
}

// The colours of what is drawn on a canvas. app/style.css has the same ones for the page.

export const Tone = {
  INK: "#14101e",
  PAPER: "#faf2de",
  GOLD: "#fcd850",
  GREEN: "#62cc70",
  RED: "#ec5448",
  ICE: "#7cd4f0",
  SNAP: "#b884ec",
  HOLD: "#802c34",
  TARGET: "#ff6e54",
};
export const FONT = "system-ui, sans-serif";

/** @param {number} perCent */
export const healthTone = (perCent) => (perCent > 50 ? Tone.GREEN : perCent > 25 ? Tone.GOLD : Tone.RED);

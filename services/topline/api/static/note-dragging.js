// Adding, moving, stretching and deleting notes with a mouse, a pen or a finger.

import { between, SIXTEENTH, sounding } from "./melody.js";

const FINGER = 12; // pixels by which a touch may miss
const EIGHTH = 2 * SIXTEENTH;

/** @param {import("./note-editor.js").NoteEditor} editor */
export function dragNotes(editor) {
  const { roll } = editor;
  const { canvas } = roll;
  /** @type {{ note: Note, tick: number, pitch: number, stretch: boolean, changed: boolean } | null} */
  let drag = null;
  let added = -Infinity; // when the last note was

  /**
   * The note under a point, and whether the point is at its end.
   * @param {{ clientX: number, clientY: number }} point
   * @param {boolean} [touch]
   */
  function hit(point, touch = false) {
    const { tick, pitch, amongNotes } = roll.locate(point);
    if (!roll.editing || !amongNotes) return null;
    const slack = touch ? FINGER : 1;
    const [from, to] = [tick - slack / roll.zoom, tick + slack / roll.zoom];
    /** @type {(note: Note) => number} Pixels. */
    const distance = (note) =>
      Math.max(0, note.start - tick, tick - note.start - note.duration) * roll.zoom +
      Math.max(0, Math.abs(note.pitch - pitch) - 0.5) * roll.row;
    const [note] = [...sounding(editor.melody, from), ...between(editor.melody, from, to)]
      .filter((near) => distance(near) <= slack)
      .sort((a, b) => distance(a) - distance(b));
    if (!note) return null;
    const grip = Math.min((touch ? 18 : 10) / roll.zoom, note.duration / 3);
    return { note, stretch: tick > note.start + note.duration - grip };
  }

  /** @param {PointerEvent} event */
  function add(event) {
    const { tick, pitch, amongNotes } = roll.locate(event);
    if (!roll.editing || !amongNotes) return null;
    editor.add(Math.floor(tick / EIGHTH) * EIGHTH, pitch);
    added = event.timeStamp;
    return roll.chosen && { note: roll.chosen, stretch: true };
  }

  // A finger on a note drags it; anywhere else it scrolls.
  canvas.addEventListener(
    "touchstart",
    (event) => event.cancelable && hit(event.changedTouches[0], true) && event.preventDefault(),
    { passive: false },
  );
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button || !event.isPrimary) return;
    const touch = event.pointerType === "touch";
    const found = hit(event, touch);
    const held = found ?? (touch ? null : add(event));
    if (!held) return;
    if (found) {
      editor.choose(found.note);
      roll.player.audition(found.note.pitch);
    }
    drag = { ...roll.locate(event), ...held, changed: !found };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!drag) {
      const found = hit(event);
      const idle = roll.editing && roll.locate(event).amongNotes ? "cell" : "";
      canvas.style.cursor = found ? (found.stretch ? "ew-resize" : "grab") : idle;
      return;
    }
    if (!event.isPrimary) return;
    const { note, stretch } = drag;
    const { tick, pitch } = roll.locate(event);
    const shift = Math.round((tick - drag.tick) / SIXTEENTH) * SIXTEENTH;
    const rise = pitch - drag.pitch;
    const raised = Math.abs(rise) < 0.7 ? note.pitch : editor.tuned(note.pitch + rise, note.start);
    const wanted = stretch
      ? { duration: note.duration + shift }
      : { start: note.start + shift, pitch: raised };
    if (editor.change({ ...note, ...wanted })) drag.changed = true;
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!event.isPrimary) return;
    // A touch that turns into a scroll is cancelled, so one that gets here is a tap.
    if (drag ? drag.changed : event.pointerType === "touch" && add(event)) editor.commit();
    drag = null;
  });
  canvas.addEventListener("pointercancel", () => {
    if (drag?.changed) editor.commit();
    drag = null;
  });
  canvas.addEventListener("dblclick", (event) => {
    if (hit(event) && event.timeStamp - added > 600) editor.remove();
  });
}

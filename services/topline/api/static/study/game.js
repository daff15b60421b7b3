// "Human or machine?": hear a melody, guess, and learn the answer.

import { post, request } from "../api.js";
import { buttonFor, find } from "../dom.js";
import { busy, complain } from "../notices.js";
import { players } from "./listening.js";

const LEAST_SECONDS = 1;
/** @type {HTMLFieldSetElement} */
const guesses = find("#guesses");
const next = buttonFor("next", document);
const score = { right: 0, played: 0 };
let playing = new AbortController();

async function deal() {
  const round = await post("/v1/game/rounds", {});
  const { body } = await request(round.sound);
  playing.abort();
  playing = new AbortController();
  find("#reveal").textContent = "";
  next.hidden = true;
  const player = players([body], {
    first: 0,
    seconds: LEAST_SECONDS,
    signal: playing.signal,
    onHeard: () => (guesses.disabled = false),
    onTrouble: () => complain("This browser cannot play the sound."),
  });
  find("#sounds").replaceChildren(player);
  for (const source of ["human", "machine"]) {
    const button = buttonFor(source, guesses);
    button.onclick = () => busy(button, () => guess(round.id, source === "human"));
  }
  return find("button", player);
}

/**
 * @param {string} round
 * @param {boolean} human
 */
async function guess(round, human) {
  guesses.disabled = true;
  // The next melody is offered only now, or a delayed reply would be shown beside it.
  const truth = await post(`/v1/game/rounds/${round}/guess`, { human }).finally(() => {
    next.hidden = false;
  });
  score.played += 1;
  score.right += Number(truth.correct);
  const who = truth.human
    ? `A person wrote it: ${truth.credit}.`
    : `The model ${truth.credit} wrote it.`;
  find("#reveal").textContent = `${truth.correct ? "Right!" : "Not this time."} ${who}`;
  const crowd = `All players: ${Math.round(100 * truth.crowd_correct)}% right.`;
  find("#score").textContent = `You: ${score.right} of ${score.played}. ${crowd}`;
  next.focus();
}

next.onclick = () => busy(next, async () => (await deal()).focus());
deal().catch((error) => {
  next.hidden = false;
  complain(error);
});

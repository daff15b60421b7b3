// A tool study's search, with its count of choices and its clock. The server keeps both too.

import { get } from "../api.js";
import { element } from "../dom.js";
import { busy, complain } from "../notices.js";
import { mountSearch } from "../search/view.js";

/**
 * @param {HTMLElement} place
 * @param {StudyTask & { search: string }} task
 * @param {() => Promise<void>} finish
 * @param {AbortSignal} signal
 */
export async function showTask(place, task, finish, signal) {
  const ends = performance.now() + 1000 * task.seconds_left;
  const [count, clock, view] = [element("strong"), element("span"), element("div")];
  const done = element("button", { class: "primary", disabled: "" }, "I have found my melody");
  done.onclick = () => busy(done, finish);
  place.classList.remove("narrow");
  place.replaceChildren(element("div", { class: "card row spread" }, count, clock, done), view);

  function tick() {
    const left = Math.max(0, Math.ceil((ends - performance.now()) / 1000));
    clock.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`;
    if (left) return;
    clearInterval(timer);
    done.disabled = false;
    done.click();
  }
  const timer = setInterval(tick, 250);
  signal.addEventListener("abort", () => clearInterval(timer));

  async function countChoices() {
    /** @type {{ rounds: { chosen: string | null }[] }} */
    const { rounds } = await get(`/v1/searches/${task.search}/history`);
    const choices = rounds.filter(({ chosen }) => chosen).length;
    count.textContent = `Choices: ${choices} of at least ${task.least_rounds}`;
    if (choices >= task.least_rounds) done.disabled = false;
  }
  const onRound = () => countChoices().catch(complain);
  await mountSearch(view, { id: task.search, slider: task.slider, onRound, signal });
}

/** The tabs over the results. */

import { byId } from "../dom.js";
import { state, update, watch } from "../state.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

export function startTabs() {
  const tabs = [...byId("tabs").children];
  const viewOf = (tab) => tab.getAttribute("aria-controls");

  tabs.forEach((tab, index) => {
    tab.onclick = () => update({ view: viewOf(tab) });
    tab.onkeydown = ({ key }) => {
      if (!STEPS[key]) return;
      const next = tabs.at((index + STEPS[key]) % tabs.length);
      next.click();
      next.focus();
    };
  });
  byId("skip").onclick = () => byId("results").focus();

  for (const tab of tabs) {
    const view = viewOf(tab);
    const outcome = byId(view).querySelector(".outcome");
    watch(["jobs", view], () => (outcome.ariaBusy = state.jobs[view] !== state[view]?.id));
  }
  watch(["view"], () => {
    for (const tab of tabs) {
      const isOpen = viewOf(tab) === state.view;
      tab.ariaSelected = isOpen;
      tab.tabIndex = isOpen ? 0 : -1;
      byId(viewOf(tab)).hidden = !isOpen;
      if (isOpen) byId("tabs").scrollLeft = tab.offsetLeft - byId("tabs").clientWidth / 2;
    }
  });
}

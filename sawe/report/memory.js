// What outlasts a reload. Where the browser refuses storage, it lasts as long as the page.

/** An object that `save()` stores, under a name that only this report has. */
function remembered(storage, name, defaults) {
  const key = `sawe ${byId("packed-index").dataset.report} ${name}`;
  const state = { ...defaults };
  try {
    Object.assign(state, JSON.parse(window[storage].getItem(key)));
  } catch {}
  state.save = () => {
    try {
      window[storage].setItem(key, JSON.stringify(state));
    } catch {}
  };
  return state;
}

const viewState = remembered("sessionStorage", "view", { layout: "aligned", nRows: 0, steps: {} });

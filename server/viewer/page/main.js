const SAVE_PLACE_MILLISECONDS = 250;

const player = new Player();

async function start() {
  // On a narrow screen the parameters would push the picture out of sight.
  $("parameters").open = matchMedia("(min-width: 720px)").matches;
  $("dismiss").onclick = () => $("notice").hidden = true;
  const [{games}, store] = await Promise.all([ask("GET", "menu"), FileStore.open()]);
  const address = new Address(new Form(games.flatMap(withTasks), store), player, store);
  const chart = new Chart($("chart"), clock => player.scrub(clock));
  listenToPlayer(player);
  listenToSetup(address);
  setInterval(() => address.savePlace(), SAVE_PLACE_MILLISECONDS);

  // A hidden tab gets no animation frames, so it asks for no frames and opens nothing again.
  const animate = (now, before = now) => {
    requestAnimationFrame(next => animate(next, now));
    address.recover();
    showPlayer(player, chart);
    player.animate(Math.min(now - before, 250) / 1000);
    keep($("forget"), "hidden", store.keys.length === 0);
  };
  animate(performance.now());
  await address.follow();
}

attempt(start)();

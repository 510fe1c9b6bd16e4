// The deliberation explorer. Every text is added as a text node, and every control is a native button or select.
(() => {
  const root = document.querySelector(".explorer");
  const runs = JSON.parse(document.querySelector(".explorer-data").textContent);
  const rooms = [...new Set(runs.map((run) => run.room))];
  const armsOf = (room) => runs.filter((run) => run.room === room);

  function make(tag, attributes, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children.flat());
    return node;
  }
  const speaker = (seat) => `Speaker ${seat + 1}`;
  const roundName = (round) => (round ? `Round ${round}` : "Start");
  const turnName = (turn) => `${speaker(turn.seat)}, ${turn.round ? `round ${turn.round}` : "opening"}`;
  const chip = (side) => make("span", { class: `side side-${side ?? "unread"}` }, side ?? "?");
  const head = (names) => make("thead", {}, make("tr", {}, names.map((name) => make("th", { scope: "col" }, name))));
  const roundNames = runs[0].stances[0].map((_, round) => roundName(round));

  function picker(name, onChange) {
    const select = make("select", { name });
    select.addEventListener("change", onChange);
    return Object.assign(select, {
      labelled: make("label", {}, `${name} `, select),
      offer(names, wanted = select.value) {
        select.replaceChildren(...names.map((text) => make("option", { value: text }, text)));
        select.value = names.includes(wanted) ? wanted : names[0];
      },
    });
  }

  function tally(run, round) {
    const sides = run.stances.map((seat) => seat[round]);
    const count = (side) => sides.filter((own) => own === side).length;
    const words = `${count("A")} on A, ${count("B")} on B` + (count(null) ? `, ${count(null)} unread` : "");
    return make("td", {}, make("span", { class: "tally", role: "img", "aria-label": words }, [...sides].sort().map(chip)));
  }

  function reasonSummary(run) {
    if (run.turns.every((turn) => !turn.reasons)) return ["not judged"];
    const rounds = new Map();
    for (const turn of run.turns) {
      for (const [side, name] of turn.reasons ?? []) {
        rounds.set(side + name, [...(rounds.get(side + name) ?? []), turn.round]);
      }
    }
    const commonest = [...rounds].sort((a, b) => b[1].length - a[1].length).slice(0, 3);
    return [
      make("div", {}, `${rounds.size} different; most often:`),
      ...commonest.map(([key, said]) =>
        make("div", {}, chip(key[0]), ` ${key.slice(1)} (×${said.length}, from round ${said[0]})`)),
    ];
  }

  const overview = make("div", { class: "overview", tabindex: "0", role: "region", "aria-label": "Overview of rooms" });
  const overviewArm = picker("Show", drawOverview);
  function drawOverview() {
    const rows = runs.filter((run) => run.arm === overviewArm.value).map((run) => {
      const open = make("button", { type: "button" }, run.room);
      open.addEventListener("click", () => {
        room.value = run.room;
        drawRoom(run.arm);
        seat.focus();
      });
      const tallies = roundNames.map((_, round) => tally(run, round));
      return make("tr", {}, make("th", { scope: "row" }, open), tallies, make("td", {}, reasonSummary(run)));
    });
    overview.replaceChildren(make("table", {}, head(["Room", ...roundNames, "Reasons"]), make("tbody", {}, rows)));
  }

  function stanceTable(run, chosen) {
    const rows = run.stances.map((sides, index) =>
      make("tr", index === chosen ? { class: "chosen" } : {},
        make("th", { scope: "row" }, speaker(index)), sides.map((side) => make("td", {}, chip(side)))));
    return make("table", {}, head(["Seat", "Start", ...roundNames.slice(1).map((_, i) => `${i + 1}`)]), make("tbody", {}, rows));
  }

  function words(turn) {
    return turn.status === "ok"
      ? make("q", {}, turn.text)
      : make("span", { class: "failed" }, `Failed turn (${turn.status.replaceAll("_", " ")}), heard by nobody: ${turn.text}`);
  }

  // What one agent heard, said and then answered, turn by turn.
  function trace(run, chosen) {
    const steps = [];
    let heardUpTo = 0;
    const heardBefore = (end) => {
      const heard = run.sealed ? [] : run.turns.slice(heardUpTo, end).filter((turn) => turn.seat !== chosen);
      heardUpTo = end;
      if (!heard.length) return [];
      const lines = heard.map((turn) => make("li", {}, `${turnName(turn)}: `, words(turn)));
      const count = heard.filter((turn) => turn.status === "ok").length;
      return make("details", {}, make("summary", {}, `Heard ${count} ${count === 1 ? "turn" : "turns"}`), make("ul", {}, lines));
    };
    for (const round of new Set(run.turns.map((turn) => turn.round))) {
      const own = run.turns.findIndex((turn) => turn.round === round && turn.seat === chosen);
      const end = run.turns.findLastIndex((turn) => turn.round === round) + 1;
      const step = make("li", {}, make("strong", {}, round ? roundName(round) : "Opening"));
      if (own >= 0) {
        const turn = run.turns[own];
        const reasons = (turn.reasons ?? []).map(([side, name]) => {
          const origin = run.turns.find((other) =>
            (!run.sealed || other.seat === chosen) && other.reasons?.some((reason) => reason[1] === name));
          return make("li", {}, chip(side), ` ${name}: ${origin === turn ? "first given here" : `first given by ${turnName(origin)}`}`);
        });
        // Openings are written unseen, and heard afterwards.
        step.append(make("div", {}, round ? heardBefore(own) : [], make("p", {}, "Said: ", words(turn)), make("ul", { class: "reasons" }, reasons)));
      }
      step.append(make("div", {}, heardBefore(end), round ? make("p", {}, "Private stance: ", chip(run.stances[chosen][round])) : []));
      steps.push(step);
    }
    return make("ol", { class: "trace" }, steps);
  }

  const issue = make("p", { class: "issue" });
  const room = picker("Room", () => drawRoom());
  const seat = picker("Agent", () => drawPanels());
  const panels = ["Left", "Right"].map((name) => ({ arm: picker(name, () => drawPanels()), body: make("div", {}) }));

  function drawRoom(wanted) {
    const own = armsOf(room.value);
    const arms = own.map((run) => run.arm);
    panels[0].arm.offer(arms, wanted);
    const other = panels[1].arm.value;
    panels[1].arm.offer(arms, arms.includes(other) && other !== panels[0].arm.value ? other : arms.find((arm) => arm !== panels[0].arm.value));
    seat.offer(own[0].stances.map((_, index) => speaker(index)));
    const sides = Object.entries(own[0].positions).map(([side, text]) => make("span", {}, chip(side), ` ${text}`));
    issue.replaceChildren(make("strong", {}, own[0].topic), ...sides);
    drawPanels();
  }

  function drawPanels() {
    for (const { arm, body } of panels) {
      const run = armsOf(room.value).find((own) => own.arm === arm.value);
      body.replaceChildren(stanceTable(run, seat.selectedIndex), trace(run, seat.selectedIndex));
    }
  }

  overviewArm.offer([...new Set(runs.map((run) => run.arm))]);
  room.offer(rooms);
  root.replaceChildren(
    make("div", { class: "controls" }, make("strong", {}, "All rooms"), overviewArm.labelled),
    overview,
    make("div", { class: "controls" }, make("strong", {}, "One room"), room.labelled, seat.labelled),
    issue,
    make("div", { class: "panels" }, panels.map(({ arm, body }) => make("div", { class: "panel" }, arm.labelled, body))),
  );
  drawOverview();
  drawRoom();
})();

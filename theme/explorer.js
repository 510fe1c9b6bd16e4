// The deliberation explorer. Every text is added as a text node, and every control is a native one.
(() => {
  function make(tag, attributes, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children.flat());
    return node;
  }
  const box = (kind, ...children) => make("div", { class: kind }, ...children);
  const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  const speaker = (seat) => `Speaker ${seat + 1}`;
  const turnName = (turn) => `${speaker(turn.seat)}, ${turn.round ? `round ${turn.round}` : "opening"}`;
  const chip = (side) => make("span", { class: `side side-${side ?? "unread"}` }, side ?? "?");
  const meanings = (room) => Object.entries(room.positions).map(([side, text]) => box("meaning", chip(side), make("span", {}, text)));
  const reasonCount = (run) => (run.reasons ? plural(run.reasons.length, "reason") : "not judged");

  // A row for each seat, in seat order, and a column for the start and for each round.
  function seatGrid(run, chosen) {
    const spoken = run.seats.map(({ seat, stances }) => `${speaker(seat)}: ${stances.map((side) => side ?? "unread").join(", ")}`);
    const rows = run.seats.map(({ seat, stances }) =>
      make("span", { class: seat === chosen ? "seat chosen" : "seat" }, make("span", { class: "axis" }, seat + 1), stances.map(chip)));
    const rounds = ["", ...run.seats[0].stances.keys()].map((round) => make("span", { class: "axis" }, round));
    return make("span", { class: "seats", role: "img", "aria-label": spoken.join(". ") }, make("span", { class: "rounds" }, rounds), rows);
  }

  function card(room, arm, open) {
    const run = room.runs.find((run) => run.arm === arm) ?? room.runs[0];
    const control = run.sealed ? [] : room.runs.filter((other) => other.sealed).slice(0, 1);
    const runs = [run, ...control].map((run) =>
      make("span", { class: "run" }, run.sealed ? "Monologue" : "Debate", seatGrid(run), make("span", { class: "count" }, reasonCount(run))));
    const button = make("button", { type: "button", value: room.id }, make("strong", {}, room.name), make("span", { class: "runs" }, runs));
    button.addEventListener("click", () => open(room, run));
    return button;
  }

  function overview(rooms, arm, open) {
    const shown = rooms.filter((room) => !arm || room.runs.some((run) => run.arm === arm));
    return [...new Set(shown.map((room) => room.question))].map((question) => {
      const held = shown.filter((room) => room.question === question);
      return make("div", { class: "question", role: "group", "aria-label": question },
        box("issue", make("strong", {}, question), meanings(held[0])),
        box("cards", held.map((room) => card(room, arm, open))));
    });
  }

  const reasonList = (kind, reasons, remark) =>
    make("ul", { class: kind }, reasons.map((reason) => make("li", {}, [...reason.sides].map(chip), ` ${reason.name} `, make("small", {}, remark(reason)))));

  function allReasons(run) {
    if (!run.reasons) return make("p", {}, "This run was not judged, so its reasons are not known.");
    const unlabelled = run.turns.length - run.labelled;
    return make("details", { class: "all-reasons" },
      make("summary", {}, reasonCount(run), unlabelled ? `; ${plural(unlabelled, "turn")} not judged` : ""),
      run.sealed ? make("p", {}, "Each speaker's reasons were named apart, so one reason may have several names.") : [],
      reasonList("totals", run.reasons, (reason) => `(${plural(reason.turns, "turn")})`));
  }

  const words = (turn) =>
    turn.failure ? make("span", { class: "failed" }, `Failed turn (${turn.failure}), heard by nobody: ${turn.text}`) : make("q", {}, turn.text);

  function heard(run, turns, when) {
    if (run.sealed || !turns.length) return [];
    const count = turns.filter((turn) => !turn.failure).length;
    return make("details", { class: "heard" },
      make("summary", {}, `${when} ${plural(count, "turn")}`),
      make("ul", {}, turns.map((turn) => make("li", {}, `${turnName(turn)}: `, words(turn)))));
  }

  function said(run, turn) {
    const origin = ({ first }) => (first.seat === turn.seat && first.round === turn.round ? "(new)" : `(first from ${turnName(first)})`);
    const none = turn.reasons ? "The judge found no reason." : "This turn was not judged.";
    const reasons = turn.reasons?.length ? reasonList("reasons", turn.reasons, origin) : run.reasons ? make("p", {}, none) : [];
    return [make("p", {}, "Said: ", words(turn)), reasons].flat();
  }

  // What one agent heard, said and then answered in one round. Openings are written unseen, and heard afterwards.
  function step(run, chosen, round) {
    const turns = run.turns.filter((turn) => turn.round === round);
    const place = turns.findIndex((turn) => turn.seat === chosen);
    const before = round && place > 0 ? turns.slice(0, place) : [];
    const after = turns.slice(before.length).filter((turn) => turn.seat !== chosen);
    const stance = run.seats.find(({ seat }) => seat === chosen)?.stances[round];
    return [
      box("step", run.name),
      heard(run, before, "Heard"),
      place < 0 ? make("p", {}, "Did not speak.") : said(run, turns[place]),
      heard(run, after, "Then heard"),
      round ? make("p", { class: "stance" }, "Private stance: ", chip(stance)) : [],
    ].flat();
  }

  // The runs share each row, so that a round stands beside the same round at any width.
  function comparison(runs, chosen) {
    const pair = (draw) => box("pair", runs.map((run) => box("panel", draw(run))));
    const rounds = [...new Set(runs.flatMap((run) => run.turns.map((turn) => turn.round)))].sort((a, b) => a - b);
    return [
      pair((run) => [seatGrid(run, chosen), allReasons(run)]),
      ...rounds.flatMap((round) => [box("round", turnName({ seat: chosen, round })), pair((run) => step(run, chosen, round))]),
    ];
  }

  // A select that never takes a value back from the browser's history, which would part it from what is drawn.
  function picker(name, label) {
    const select = make("select", { name, autocomplete: "off" });
    function offer(options, wanted) {
      select.replaceChildren(...options.map(([value, text]) => make("option", { value }, text)));
      select.selectedIndex = Math.max(0, options.findIndex(([value]) => String(value) === wanted));
    }
    return Object.assign(select, { offer, labelled: make("label", {}, make("span", {}, label), select) });
  }

  function start(root) {
    const rooms = JSON.parse(root.querySelector("script").textContent);
    const ownsAddress = window === window.top && !root.closest(".jp-OutputArea"); // Jupyter's address is not ours
    const labels = { show: "Show", room: "Room", agent: "Agent", left: "Left", right: "Right" };
    const pickers = Object.fromEntries(Object.entries(labels).map(([name, label]) => [name, picker(name, label)]));
    const [cards, issue, compared] = [box("overview"), box("issue"), box("comparison")];
    const notice = make("p", { class: "notice", role: "status" });
    const link = make("a", { class: "share" }, "Link to this room and agent");
    const detail = box("detail",
      box("controls", make("strong", {}, "One room"), pickers.room.labelled, pickers.agent.labelled, ownsAddress ? link : []),
      notice, issue, box("pair", pickers.left.labelled, pickers.right.labelled), compared);
    const armsOf = (runs) => [...new Map(runs.map((run) => [run.arm, run.name]))];
    const chosen = () => Object.fromEntries(Object.entries(pickers).map(([name, select]) => [name, select.value]));

    function address() {
      const url = new URL(location.href);
      for (const [name, value] of Object.entries(chosen())) value ? url.searchParams.set(name, value) : url.searchParams.delete(name);
      return url;
    }

    // The one way to change anything: it sets the controls and the content together. What does not exist falls back.
    function draw(wanted) {
      pickers.show.offer([["", "Every room"], ...armsOf(rooms.flatMap((room) => room.runs))], wanted.show);
      pickers.room.offer(rooms.map((room) => [room.id, `${room.question}: ${room.name}`]), wanted.room);
      const room = rooms[pickers.room.selectedIndex];
      pickers.agent.offer(room.runs[0].seats.map(({ seat }) => [seat + 1, speaker(seat)]), wanted.agent);
      pickers.left.offer(armsOf(room.runs), wanted.left);
      const others = room.runs.filter((run) => run.arm !== pickers.left.value);
      pickers.right.offer(armsOf(others), wanted.right);
      pickers.right.labelled.hidden = !others.length;
      const runs = [room.runs[pickers.left.selectedIndex], others[pickers.right.selectedIndex]].filter(Boolean);

      cards.replaceChildren(...overview(rooms, pickers.show.value, open));
      for (const button of cards.querySelectorAll("button")) button.setAttribute("aria-current", button.value === room.id);
      notice.textContent = wanted.room && wanted.room !== room.id ? "This run does not have the room that the link names, so here is its first." : "";
      issue.replaceChildren(...meanings(room));
      compared.replaceChildren(...comparison(runs, pickers.agent.value - 1));
      link.href = Object.assign(address(), { hash: "" });
    }

    function change(wanted) {
      draw({ ...chosen(), ...wanted });
      if (ownsAddress) history.replaceState(history.state, "", address());
    }

    // Quarto writes each link out whole, so one within this page would load it anew and lose the room.
    function keepRoom({ target }) {
      const anchor = target.closest("a[href]");
      if (anchor?.hash && anchor.host === location.host && anchor.pathname === location.pathname) anchor.search = location.search;
    }

    function open(room, run) {
      change({ room: room.id, left: run.arm, right: "" });
      pickers.agent.focus({ preventScroll: true });
      detail.scrollIntoView({ behavior: "instant" });
    }

    const inAddress = () => (ownsAddress ? Object.fromEntries(new URLSearchParams(location.search)) : {});
    for (const select of Object.values(pickers)) select.addEventListener("change", () => change({}));
    if (ownsAddress) {
      addEventListener("click", keepRoom, { capture: true });
      addEventListener("popstate", () => draw(inAddress()));
      addEventListener("pageshow", (event) => {
        draw(inAddress());
        const arrived = !event.persisted && performance.getEntriesByType("navigation")[0]?.type === "navigate";
        if (arrived && inAddress().room && !location.hash) detail.scrollIntoView({ behavior: "instant" });
      });
    }

    // Jupyter would otherwise take the arrow keys for itself, and read a speech's dollar signs as maths.
    root.addEventListener("keydown", (event) => /^(Arrow|Enter|Home|End| )/.test(event.key) && event.stopPropagation());
    root.classList.add("ready", "tex2jax_ignore", "mathjax_ignore");
    root.replaceChildren(
      box("controls", make("strong", {}, "All rooms"), pickers.show.labelled),
      make("p", { class: "key" }, "A row is one seat, from its start (0) through each round. A question mark is a stance that could not be read. Choose a room to read it."),
      cards, detail);
    draw(inAddress());
  }

  document.querySelectorAll(".explorer:not(.ready)").forEach(start);
})();

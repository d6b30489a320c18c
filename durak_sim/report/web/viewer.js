// The game viewer. It reads its games from an attribute, and writes them only as text.
(() => {
  "use strict";
  const SIGNS = { C: "♣", D: "♦", H: "♥", S: "♠" };
  const ALL_OPEN = -1;
  const viewers = [];

  const make = (tag, className, ...children) => {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
  };
  const shape = (tag, attributes, ...children) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  };
  const rank = (name) => (name[0] === "T" ? "10" : name[0]);
  const withSuitSigns = (text) => text.replace(/\b[2-9TJQKA][CDHS]\b/g, (name) => rank(name) + SIGNS[name[1]]);
  const cardOf = (move) => (move ?? "").split(" ")[1];
  const button = (text, label, action) => {
    const node = Object.assign(make("button", "", text), { onclick: action, title: label });
    node.setAttribute("aria-label", label);
    return node;
  };

  function card(name, frame, more = "", tag = "span") {
    const kinds = ["card", "DH".includes(name[1]) ? "red" : "", name[1] === frame.trump[1] ? "trump" : "", more];
    return make(tag, kinds.join(" "), rank(name), make("i", "", SIGNS[name[1]]));
  }

  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

  function labelOf(game, frame, seat, near) {
    const isYou = game.you && seat === game.seat;
    const name = isYou ? "You" : [`Seat ${seat}`, game.names[seat]].filter(Boolean).join(" · ");
    const doing = seat === frame.taker ? "takes" : frame.roles[seat];
    const role = isYou ? doing.replace(/(attack|defend|take|hold)s/, "$1") : doing;
    const label = make("div", "who", make("b", "", name));
    if (frame.teams && seat !== near && seat % 2 === near % 2) label.append(make("span", "", "(partner)"));
    if (role) label.append(make("span", "role", role));
    if (seat in frame.points) label.append(make("span", "points", counted(frame.points[seat], "penalty point")));
    return label;
  }

  // `draw` makes a card of the hand that is asked, which may be marked or be a button.
  function hand(game, frame, seat, near, open, draw) {
    const names = (open ? frame.hands : frame.known)[seat].split(" ").filter(Boolean);
    const cards = names.map((name) => (open && seat === frame.seat ? draw(name) : card(name, frame)));
    while (cards.length < frame.counts[seat]) cards.push(make("span", "card back"));
    const node = make("div", seat === frame.seat ? "seat asked" : "seat", labelOf(game, frame, seat, near), make("div", "cards", ...cards));
    if (names.length < cards.length) node.append(make("div", "count", counted(cards.length, "card")));
    return node;
  }

  // The other seats go clockwise: up the left side, along the far side, and down the right.
  function felt(game, frame, view, draw = (name) => card(name, frame)) {
    const players = frame.counts.length;
    const near = view === ALL_OPEN ? game.seat : view;
    const seats = Array.from({ length: players - 1 }, (_, steps) => (near + steps + 1) % players);
    const others = seats.map((seat) => hand(game, frame, seat, near, view === ALL_OPEN, draw));
    const atASide = Math.floor((players + 1) / 4);
    const pairs = frame.table.map((pair) => make("span", "pair", ...pair.filter(Boolean).map((name) => card(name, frame))));
    const counts = make("span", "", "Trump", make("br", ""), `Stock ${frame.stock}`, make("br", ""), `Discards ${frame.discards}`);
    const stock = make("div", "stock", card(frame.trump, frame, frame.stock ? "" : "gone"), counts);
    return make(
      "div", ["felt", players === 2 ? "duel" : "", players > 4 ? "crowded" : ""].join(" "),
      make("div", "left", ...others.slice(0, atASide)),
      make("div", "far", ...others.slice(atASide, others.length - atASide)),
      make("div", "right", ...others.slice(others.length - atASide)),
      make("div", "middle", stock, make("div", "bout", ...pairs)),
      make("div", "near", hand(game, frame, near, near, true, draw)),
    );
  }

  const tableOf = (className, headings, rows) =>
    make("table", className, make("tr", "", ...headings.map((text) => make("th", "", text))), ...rows);

  // The rounds of a match. Those that the page has are buttons.
  function scoreboard(match, current, open) {
    const rows = match.rows.map(([number, ...scores], row) => {
      const place = match.games[row];
      const name = place === null ? `Round ${number}` : button(`Round ${number}`, `Round ${number}`, () => open(place));
      if (place === current) name.className = "current";
      return make("tr", "", ...[name, ...scores].map((cell) => make("td", "", cell)));
    });
    return [make("h3", "", match.result), make("p", "quiet", match.order), tableOf("rounds", match.headings, rows)];
  }

  const marked = (frame, { worse, better } = {}) => (name) => {
    const marks = better ? { [cardOf(worse)]: "worse", [cardOf(better)]: "better" } : { [cardOf(frame.move)]: "chosen" };
    return card(name, frame, marks[name]);
  };
  const legend = ({ worse, better }) =>
    make("p", "legend", make("span", "worse", withSuitSigns(worse)), " is worse than ", make("span", "better", withSuitSigns(better)));

  // The score of the first move listed at each decision of the analysed seat, with a drop at each mistake.
  function chances(game, step, go) {
    const x = (at) => 40 + (310 * (at - 1)) / Math.max(game.frames.length - 1, 1);
    const y = (share) => 104 - 80 * share;
    const points = Object.entries(game.scores).map(([at, scored]) => ({ at: Number(at), ...scored }));
    const svg = shape("svg", { viewBox: "0 0 360 126", class: "chances", role: "img" });
    svg.append(shape("text", { x: 0, y: 12 }, `${game.you ? "Your" : `Seat ${game.seat}'s`} score at each choice of this round; mistakes are orange`));
    svg.append(shape("text", { x: 40, y: 120 }, "step 1"), shape("text", { x: 350, y: 120, "text-anchor": "end" }, `step ${game.frames.length}`));
    for (const share of [0, 0.5, 1]) {
      svg.append(shape("line", { x1: 40, x2: 350, y1: y(share), y2: y(share), stroke: "#8885" }));
      svg.append(shape("text", { x: 35, y: y(share) + 4, "text-anchor": "end" }, `${100 * share}%`));
    }
    svg.append(shape("line", { x1: x(step), x2: x(step), y1: y(1), y2: y(0), stroke: "#888", "stroke-dasharray": 3 }));
    const line = points.map((point) => `${x(point.at)},${y(point.moves[0][1])}`).join(" ");
    svg.append(shape("polyline", { points: line, fill: "none", stroke: "#2a8fd0", "stroke-width": 2 }));
    for (const point of points.filter((one) => one.mistake)) {
      const played = y(point.moves.find(([move]) => move === game.frames[point.at - 1].move)[1]);
      svg.append(shape("line", { x1: x(point.at), x2: x(point.at), y1: y(point.moves[0][1]), y2: played, stroke: "#d55e00" }));
      svg.append(shape("circle", { cx: x(point.at), cy: played, r: 3.5, fill: "#d55e00" }));
    }
    svg.onclick = (event) => {
      const box = svg.getBoundingClientRect();
      const away = (point) => Math.abs(x(point.at) - (360 * (event.clientX - box.left)) / box.width);
      go(points.reduce((one, other) => (away(other) < away(one) ? other : one)).at);
    };
    return svg;
  }

  function scoresOf(scored, frame) {
    const row = ([move, , score]) => {
      const played = move === frame.move;
      const remark = played ? (scored.mistake && !scored.grade ? "played: a mistake" : "played") : move === scored.better ? "better" : "";
      const cells = [withSuitSigns(move), score, remark].map((text) => make("td", "", text));
      return make("tr", played && scored.mistake ? "mistake" : "", ...cells);
    };
    return tableOf("scores", ["move", "score", ""], scored.moves.map(row));
  }

  function movesOf(game, step, go) {
    const one = (frame, at) => {
      const node = button(`${at}. ${withSuitSigns(frame.move)}`, `Step ${at}`, () => go(at));
      node.className = [game.scores[at]?.mistake ? "mistake" : "", at === step ? "current" : ""].join(" ");
      return node;
    };
    const own = game.frames.flatMap((frame, place) => (frame.seat === game.seat && frame.move ? [one(frame, place + 1)] : []));
    return make("div", "moves", ...own);
  }

  // The mistakes of all games, in the order of play.
  const mistakesIn = (games) =>
    games.flatMap((game, place) =>
      Object.entries(game.scores).filter(([, scored]) => scored.mistake).map(([at, scored]) => ({ game, place, at: Number(at), scored })));

  // Redraws something, and puts the focus back on the same control, or else on the viewer.
  function keepingFocus(root, redraw) {
    const focused = root.contains(document.activeElement) && document.activeElement;
    redraw();
    if (!focused || (focused.isConnected && !focused.disabled && document.activeElement === focused)) return;
    const controls = [...root.querySelectorAll(":is(button, select, input):enabled:not([hidden])")];
    const label = focused.getAttribute("aria-label");
    (controls.find((node) => label && node.getAttribute("aria-label") === label) ?? root).focus({ preventScroll: true });
  }

  // Shows mistakes without their answers, from the one with this number on.
  function tryAgain(root, tasks, first, leave) {
    function show(number) {
      const { game, place, at, scored } = tasks[number];
      const frame = game.frames[at - 1];
      const reply = make("p", "reply");
      reply.setAttribute("aria-live", "polite");
      reply.tabIndex = -1;
      const attempt = ([move]) => () => {
        const [beside, best] = scored.replies[move];
        const wasAsked = reply.contains(document.activeElement);
        reply.replaceChildren(withSuitSigns(beside), make("b", "", best));
        if (wasAsked) reply.focus({ preventScroll: true });
      };
      const asButton = (row) => button(withSuitSigns(row[0]), row[0], attempt(row));
      // The order of the buttons must give nothing away.
      const moves = scored.moves.toSorted(([one], [other]) => one.localeCompare(other));
      const movesWith = (name) => moves.filter(([move]) => cardOf(move) === name);
      const tryCard = (name) => () => {
        const ways = movesWith(name);
        if (ways.length === 1) return attempt(ways[0])();
        reply.replaceChildren(withSuitSigns(`What do you do with the ${name}?`), make("span", "controls", ...ways.map(asButton)));
        reply.querySelector("button").focus({ preventScroll: true });
      };
      const draw = (name) =>
        movesWith(name).length ? Object.assign(card(name, frame, "", "button"), { onclick: tryCard(name) }) : card(name, frame, "idle");
      const withoutACard = moves.filter(([move]) => !cardOf(move));
      const controls = [button("Show the answer", "Show the answer", () => leave(place, at)), button("Stop", "Stop", () => leave())];
      if (tasks[1]) controls.unshift(button("Next", "Next position", () => keepingFocus(root, () => show((number + 1) % tasks.length))));
      root.dataset.step = at;
      root.replaceChildren(
        make("p", "said above", make("b", "", `${game.title.split(": ")[0]}, step ${at} (${number + 1} of ${tasks.length}). `), withSuitSigns(`${frame.now} Find the best move.`)),
        make("div", "board", felt(game, frame, game.seat, draw), make("div", "controls", ...withoutACard.map(asButton))),
        make("div", "beside", reply, make("div", "controls", ...controls)),
      );
    }
    show(first);
  }

  function start(root) {
    const { games, matches } = JSON.parse(root.dataset.games);
    const menu = (label, action) => {
      const node = Object.assign(make("select", ""), { onchange: action });
      node.setAttribute("aria-label", label);
      return node;
    };
    // `from` is the step at which a continuation has branched off, if one is being shown.
    let game, step, from, height;
    const frames = () => (from ? game.scores[from].then : game.frames);
    const which = menu("Game", () => open(Number(which.value)));
    which.append(...games.map((one, place) => new Option(one.title, place)));
    const view = menu("View", () => branch(0, from || step));
    const slider = Object.assign(make("input", ""), { type: "range", min: 1, oninput: () => go(Number(slider.value)) });
    slider.setAttribute("aria-label", "Step");
    const back = [button("«", "First step", () => go(1)), button("‹", "Previous step", () => go(step - 1))];
    const on = [button("›", "Next step", () => go(step + 1)), button("»", "Last step", () => go(Infinity))];
    const mistakes = mistakesIn(games);
    // The number of the first mistake from a step of this game on. After the last comes the first.
    const mistakeFrom = (at) => Math.max(mistakes.findIndex((one) => one.place > Number(which.value) || (one.game === game && one.at >= at)), 0);
    const toMistake = button("Next mistake", "Next mistake", () => {
      const { place, at } = mistakes[mistakeFrom((from || step) + 1)];
      open(place, at);
    });
    const again = button("Try again", "Try again", () => {
      root.closest("section").classList.add("trying");
      tryAgain(root, mistakes, mistakeFrom(from || step), (place, at) => {
        assemble();
        place === undefined ? go(step) : open(place, at);
        again.focus({ preventScroll: true });
      });
      root.focus({ preventScroll: true });
    });
    const table = make("div", "");
    const beside = make("div", "beside");
    const rounds = make("div", "match");
    const course = make("div", "course");

    function assemble() {
      root.closest("section").classList.remove("trying");
      const steps = make("div", "controls", ...back, slider, ...on);
      root.replaceChildren(make("div", "controls above", which, view, toMistake, again), make("div", "board", table, steps), beside, rounds, course, make("p", "quiet key", root.dataset.key));
    }

    function caption(frame, seen) {
      const next = frame.move && seen ? ` The move is ${frame.move}.` : "";
      const heading = from ? "One way it could go on, with the hidden cards guessed. " : frame.move || frame.seat !== null ? `Step ${step}. ` : "";
      const before = frame.before && make("span", "quiet", withSuitSigns(`${from ? "" : `Step ${step - 1}. `}${frame.before}`), make("br", ""));
      const said = make("p", "said", before, make("b", "", heading), withSuitSigns(frame.now + next));
      said.setAttribute("aria-live", "polite");
      return said;
    }

    const go = (wanted) => keepingFocus(root, () => draw(wanted));

    function draw(wanted) {
      step = Math.min(Math.max(wanted, 1), frames().length);
      const frame = frames()[step - 1];
      const seat = Number(view.value);
      const sees = (whose) => seat === whose || seat === ALL_OPEN;
      const marks = from || !sees(frame.seat) ? undefined : game.marks[step];
      const scored = from || !sees(game.seat) ? undefined : game.scores[step];
      [slider.max, slider.value, root.dataset.step] = [frames().length, step, from || step];
      for (const node of back) node.disabled = step === 1;
      for (const node of on) node.disabled = step === frames().length;
      table.replaceChildren(felt(game, frame, seat, marked(frame, marks)));
      table.firstChild.style.minHeight = `${height}px`;
      beside.replaceChildren(caption(frame, sees(frame.seat) && !scored?.told && !marks?.why));
      if (marks) beside.append(legend(marks));
      if (marks?.why) beside.append(make("p", "told", withSuitSigns(marks.why)));
      if (scored?.told) beside.append(make("p", "told", make("b", "mistake", `${scored.grade}. `), withSuitSigns(scored.told)));
      for (const text of scored?.shown ?? []) beside.append(make("p", "shown", withSuitSigns(text)));
      if (scored?.then) beside.append(button(withSuitSigns(`See how ${scored.better} goes on`), "See how it goes on", () => branch(step, 1)));
      if (from) beside.append(button("Back to the game", "Back to the game", () => branch(0, from)));
      again.textContent = scored?.mistake || from ? "Try again" : "Try the next mistake";
      course.replaceChildren();
      if (from || !sees(game.seat)) return;
      if (scored) beside.append(scoresOf(scored, frame));
      if (Object.keys(game.scores).length > 1) course.append(chances(game, step, go));
      if (Object.keys(game.scores).some((at) => game.frames[at - 1].move)) course.append(make("p", "quiet", "The choices of this round, by their steps:"), movesOf(game, step, go));
    }

    // The table keeps the height of its tallest frame, so that the buttons under it keep still.
    function branch(off, at) {
      from = off;
      table.replaceChildren(...frames().map((frame) => felt(game, frame, Number(view.value))));
      height = Math.max(...[...table.children].map((node) => node.getBoundingClientRect().height));
      go(at);
    }

    function open(place, at) {
      const allOpen = Number(view.value) === ALL_OPEN;
      game = games[place];
      const seen = (seat) => (game.you && seat === game.seat ? "As you see it" : `As seat ${seat} sees it`);
      view.replaceChildren(...game.frames[0].counts.map((_, seat) => new Option(seen(seat), seat)), new Option("All hands open", ALL_OPEN));
      [which.value, view.value] = [place, allOpen ? ALL_OPEN : game.seat];
      const match = matches.find((one) => one.games.includes(place));
      rounds.replaceChildren(...(match ? scoreboard(match, place, (other) => keepingFocus(root, () => open(other))) : []));
      branch(0, at ?? game.step);
    }

    which.hidden = games.length === 1;
    toMistake.hidden = !mistakes.length;
    again.hidden = !mistakes.some((one) => one.game.you);
    root.tabIndex = 0;
    for (const link of root.closest("section").querySelectorAll("[data-game]")) {
      link.hidden = false;
      link.onclick = (event) => {
        event.preventDefault();
        open(Number(link.dataset.game), Number(link.dataset.step));
        root.focus();
        root.scrollIntoView();
      };
    }
    assemble();
    open(Number(root.dataset.first));
    viewers.push({ root, move: (steps) => table.isConnected && go(step + steps) });
  }

  document.querySelectorAll(".durak .viewer:empty").forEach(start);
  // The arrow keys step the viewer that has the focus, or else the one nearest to the middle of the window.
  document.addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const typing = event.target.closest?.("input, select, textarea, [contenteditable], .scroll");
    if (!steps || typing || event.altKey || event.metaKey || !viewers.length) return;
    const away = ({ root }) => {
      const box = root.getBoundingClientRect();
      return root.contains(document.activeElement) ? -1 : Math.abs(box.top + box.bottom - innerHeight);
    };
    viewers.reduce((one, other) => (away(other) < away(one) ? other : one)).move(steps);
    event.preventDefault();
  });
})();

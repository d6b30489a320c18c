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
  const dressed = (text) => text.replace(/\b[2-9TJQKA][CDHS]\b/g, (name) => rank(name) + SIGNS[name[1]]);
  const percent = (share) => `${(100 * share).toFixed(1)}%`;

  function card(name, frame, more = "") {
    const kinds = ["card", "DH".includes(name[1]) ? "red" : "", name[1] === frame.trump[1] ? "trump" : "", more];
    return make("span", kinds.join(" "), rank(name), make("i", "", SIGNS[name[1]]));
  }

  function hand(game, frame, seat, open) {
    const names = (open ? frame.hands : frame.known)[seat].split(" ").filter(Boolean);
    const next = open && seat === frame.seat && frame.move ? frame.move.split(" ")[1] : "";
    const cards = names.map((name) => card(name, frame, name === next ? "chosen" : ""));
    while (cards.length < frame.counts[seat]) cards.push(make("span", "card back"));
    const who = [`Seat ${seat}`, game.names[seat], frame.roles[seat]].filter(Boolean).join(" · ");
    const size = names.length < cards.length ? ` (${cards.length})` : "";
    return make("div", seat === frame.seat ? "asked" : "", make("div", "who", who + size), make("div", "cards", ...cards));
  }

  function felt(game, frame, view) {
    const players = frame.counts.length;
    const near = view === ALL_OPEN ? game.seat : view;
    const others = Array.from({ length: players - 1 }, (_, steps) => (near + steps + 1) % players);
    const pairs = frame.table.map((pair) => make("span", "pair", ...pair.filter(Boolean).map((name) => card(name, frame))));
    const counts = make("span", "", "Trump", make("br", ""), `Stock ${frame.stock}`, make("br", ""), `Discards ${frame.discards}`);
    const stock = make("div", "stock", card(frame.trump, frame, frame.stock ? "" : "gone"), counts);
    return make(
      "div", "felt",
      make("div", "seats", ...others.map((seat) => hand(game, frame, seat, view === ALL_OPEN))),
      make("div", "middle", make("div", "bout", ...pairs), stock),
      hand(game, frame, near, true),
    );
  }

  // The score of the best move at each decision of the analysed seat, with a drop at each mistake.
  function chances(game, step, go) {
    const x = (at) => 40 + (310 * (at - 1)) / Math.max(game.frames.length - 1, 1);
    const y = (share) => 104 - 80 * share;
    const points = Object.entries(game.scores).map(([at, scored]) => ({ at: Number(at), ...scored }));
    const svg = shape("svg", { viewBox: "0 0 360 112", class: "chances", role: "img" });
    svg.append(shape("text", { x: 0, y: 12 }, `Seat ${game.seat}'s chance of winning, with mistakes in orange`));
    for (const share of [0, 0.5, 1]) {
      svg.append(shape("line", { x1: 40, x2: 350, y1: y(share), y2: y(share), stroke: "#ddd" }));
      svg.append(shape("text", { x: 35, y: y(share) + 4, "text-anchor": "end", fill: "#555" }, `${100 * share}%`));
    }
    svg.append(shape("line", { x1: x(step), x2: x(step), y1: y(1), y2: y(0), stroke: "#555", "stroke-dasharray": 3 }));
    const line = points.map((point) => `${x(point.at)},${y(point.moves[0][1])}`).join(" ");
    svg.append(shape("polyline", { points: line, fill: "none", stroke: "#0072b2", "stroke-width": 2 }));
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
    const row = ([move, mean, low, high]) => {
      const played = move === frame.move;
      const remark = played ? (scored.mistake ? "played: a mistake" : "played") : "";
      const score = low === high ? [percent(mean)] : [`${percent(mean)} `, make("small", "", `±${(50 * (high - low)).toFixed(1)}`)];
      const cells = [make("td", "", dressed(move)), make("td", "", ...score), make("td", "", remark)];
      return make("tr", played && scored.mistake ? "mistake" : "", ...cells);
    };
    const headings = make("tr", "", ...["move", "score", ""].map((text) => make("th", "", text)));
    return make("table", "scores", headings, ...scored.moves.map(row));
  }

  function start(root) {
    const games = JSON.parse(root.dataset.games);
    const menu = (label, choices) => {
      const node = make("select", "", ...choices.map(([value, text]) => new Option(text, value)));
      node.setAttribute("aria-label", label);
      return node;
    };
    const button = (text, label, action) => {
      const node = Object.assign(make("button", "", text), { onclick: action, title: label });
      node.setAttribute("aria-label", label);
      return node;
    };
    let game, step;
    const which = menu("Game", games.map((one, place) => [place, one.title]));
    const seats = games[0].frames[0].counts.map((_, seat) => [seat, `As seat ${seat} sees it`]);
    const view = menu("View", [...seats, [ALL_OPEN, "All hands open"]]);
    const slider = Object.assign(make("input", ""), { type: "range", min: 1, oninput: () => go(Number(slider.value)) });
    slider.setAttribute("aria-label", "Step");
    const back = [button("«", "First step", () => go(1)), button("‹", "Previous step", () => go(step - 1))];
    const on = [button("›", "Next step", () => go(step + 1)), button("»", "Last step", () => go(Infinity))];
    const mistakes = () => Object.keys(game.scores).map(Number).filter((at) => game.scores[at].mistake);
    const toMistake = button("Next mistake", "Next mistake", () => go(mistakes().find((at) => at > step) ?? mistakes()[0]));
    const stage = make("div", "");

    function go(wanted) {
      step = Math.min(Math.max(wanted, 1), game.frames.length);
      const frame = game.frames[step - 1];
      const scored = game.scores[step];
      slider.value = root.dataset.step = step;
      for (const node of back) node.disabled = step === 1;
      for (const node of on) node.disabled = step === game.frames.length;
      const said = make("p", "said", make("b", "", `Step ${step}. `), dressed(`${frame.before} ${frame.now}`));
      said.setAttribute("aria-live", "polite");
      stage.replaceChildren(felt(game, frame, Number(view.value)), said);
      if (Object.keys(game.scores).length > 1) stage.append(chances(game, step, go));
      if (scored) stage.append(scoresOf(scored, frame));
    }

    function open(place, at) {
      game = games[place];
      [which.value, slider.max, toMistake.hidden] = [place, game.frames.length, !mistakes().length];
      if (Number(view.value) !== ALL_OPEN) view.value = game.seat;
      go(at ?? game.step);
    }

    which.hidden = games.length === 1;
    which.onchange = () => open(Number(which.value));
    view.onchange = () => go(step);
    root.tabIndex = 0;
    root.append(make("div", "controls", which, view, toMistake), make("div", "controls", ...back, slider, ...on), stage);
    for (const link of root.parentElement.querySelectorAll("button[data-game]")) {
      link.hidden = false;
      link.onclick = () => {
        open(Number(link.dataset.game), Number(link.dataset.step));
        root.focus();
        root.scrollIntoView();
      };
    }
    open(0);
    viewers.push({ root, move: (steps) => go(step + steps) });
  }

  document.querySelectorAll(".durak .viewer:empty").forEach(start);
  // The arrow keys step the viewer that has the focus, or else the one nearest to the middle of the window.
  document.addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const typing = event.target.closest?.("input, select, textarea, [contenteditable]");
    if (!steps || typing || event.altKey || event.metaKey || !viewers.length) return;
    const away = ({ root }) => {
      const box = root.getBoundingClientRect();
      return root.contains(document.activeElement) ? -1 : Math.abs(box.top + box.bottom - innerHeight);
    };
    viewers.reduce((one, other) => (away(other) < away(one) ? other : one)).move(steps);
    event.preventDefault();
  });
})();

// Filters, counts and arranges the cards that report.py drew. Users' text goes in only as text nodes.

const PAGE = 60; // cards at a time
const MOST_PRINTED = 600;
const MOST_LANES = 40; // matches in the timeline
const RESULTS = {
  shot: ["Led to a shot", (move) => move.outcome],
  goal: ["Led to a goal", (move) => move.outcome === "goal"],
  broken: ["Broke off", (move) => !move.complete],
};

const $ = (selector) => document.querySelector(selector);
const packed = Uint8Array.from(atob($("#data").textContent), (char) => char.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const [{ tactics, matches }, ...moves] = await new Response(unpacked).json();

// What each filter reads of a move, and what it calls a value.
const FILTERS = {
  team: [(move) => [move.team], (team) => team],
  tactic: [(move) => [move.tactic], (tactic) => tactics[tactic][0]],
  player: [(move) => move.players, (player) => player],
  match: [(move) => [String(move.match)], (match) => matches[match].name],
  result: [(move) => Object.keys(RESULTS).filter((r) => RESULTS[r][1](move)), (r) => RESULTS[r][0]],
};
const everyTeam = [...new Set(matches.flatMap((m) => m.teams))].filter((t) => moves.some((m) => m.team === t));
let chosen = {};
let shown = [];
let pair = [];

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const heading = (title, note) =>
  html("div", { class: "heading" }, html("h2", {}, title), html("p", {}, note));

const count = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const short = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const tacticName = FILTERS.tactic[1];
const caption = (move) =>
  [move.when, move.team, tacticName(move.tactic), move.players.join(", ")].filter(Boolean).join(" · ");
// Moves that broke off have cards, but count only when they are asked for.
const counted = (some) => some.filter((move) => move.complete || chosen.result === "broken");

/** Pairs of a key and its moves, the largest group first. */
function grouped(some, keysOf) {
  const groups = new Map();
  for (const move of some) {
    for (const key of keysOf(move)) (groups.get(key) ?? groups.set(key, []).get(key)).push(move);
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}
const by = (filter, some) => grouped(some, FILTERS[filter][0]);

function passing(ignored) {
  const tests = Object.entries(chosen).filter(([name]) => name !== ignored);
  return moves.filter((move) => tests.every(([name, it]) => FILTERS[name][0](move).includes(it)));
}

const playedBy = (team) => (chosen.match ? 1 : matches.filter((m) => m.teams.includes(team)).length);

/** Two sides keep their colours when one is filtered out. Among more, colour would tell nothing. */
function opponents() {
  if (everyTeam.length <= 2) return everyTeam;
  const inView = by("team", passing()).map(([team]) => team);
  return matches[chosen.match]?.teams ?? (inView.length === 2 ? inView : []);
}
const colourOf = (team) => (pair.indexOf(team) === 1 ? "second" : "");

// The address holds the filters, so that Back undoes one.
function choose(changes) {
  const kept = Object.entries({ ...chosen, ...changes }).filter(([, value]) => value);
  location.hash = new URLSearchParams(kept);
}

function drawFilters() {
  for (const [name, [, label]] of Object.entries(FILTERS)) {
    const select = $(`select[name=${name}]`);
    const options = by(name, passing(name)).filter(([value]) => value);
    if (chosen[name] && !options.some(([value]) => value === chosen[name])) options.push([chosen[name], []]);
    if (name !== "result") options.sort((a, b) => label(a[0]).localeCompare(label(b[0])));
    select.replaceChildren(
      new Option("All", ""),
      ...options.map(([value, some]) => new Option(`${label(value)} (${some.length})`, value)),
    );
    select.value = chosen[name] ?? "";
  }
  const words = Object.entries(chosen).map(([name, value]) => FILTERS[name][1](value));
  $("#clear").hidden = !words.length;
  $("#narrowed").textContent = words.join(" · ");
}

function facts(some, played) {
  const done = counted(some);
  const [shots, goals] = [RESULTS.shot, RESULTS.goal].map(([, test]) => done.filter(test).length);
  return [
    played > 1 && `${(done.length / played).toFixed(1)} a match`,
    `${shots || "none"} led to a shot${goals ? `, ${goals} to a goal` : ""}`,
    some.length > done.length && `${some.length - done.length} more broke off`,
  ].filter(Boolean).join(" · ");
}

/** All of these moves on one pitch. The more there are, the fainter each. */
function overlay(some, large) {
  const lines = some.flatMap((move) => move.lines);
  if (!lines.length) return null;
  const opacity = Math.max(0.08, Math.min(0.85, (large ? 5.5 : 4) / Math.sqrt(lines.length)));
  const mark = ([status, x, y, endX, endY]) =>
    endX === undefined
      ? svg("circle", { cx: x, cy: 68 - y, r: 0.7 })
      : svg("path", { class: status, d: `M${x} ${68 - y} ${endX} ${68 - endY}` });
  const marks = some.map((move) =>
    svg("g", { class: "move", opacity, onclick: () => large && enlarge(move) },
      large && svg("title", {}, caption(move)), move.lines.map(mark)));
  const style = `--pen: ${large ? 0.3 : 0.55}`;
  return svg("svg", { viewBox: "-3 -3 111 74", style }, svg("use", { href: "#markings" }), marks);
}

function tile(team, tactic, some, large) {
  const leaders = by("player", counted(some)).slice(0, 3).map(([name, own]) => `${name}\u00a0(${own.length})`);
  return html(
    large ? "div" : "button",
    { class: "tile", onclick: () => large || choose({ team, tactic }) },
    html("span", { class: "name" }, tacticName(tactic), html("b", {}, counted(some).length)),
    overlay(counted(some), large),
    html("span", { class: "facts" },
      html("span", {}, facts(some, playedBy(team))),
      !large && html("span", {}, leaders.join(", "))),
  );
}

function bars(title, groups, onclick) {
  return groups.length > 0 && [
    html("h3", {}, title),
    groups.map(([name, some]) => {
      const style = `--share: ${(100 * some.length) / groups[0][1].length}%`;
      const tag = onclick ? "button" : "div";
      const attributes = { class: "bar", style, onclick: () => onclick?.(name) };
      return html(tag, attributes, html("span", {}, name), html("b", {}, some.length));
    }),
  ];
}

/** One tactic of one team: a large pitch, and who played it. */
function focus(team, tactic, some) {
  const partners = grouped(counted(some), (move) => (move.players.length > 1 ? [move.players.join(" → ")] : []));
  return html("div", { class: "focus" },
    tile(team, tactic, some, true),
    html("div", { class: "panel" },
      tactics[tactic][1] && [html("h3", {}, "What it is"), html("p", {}, tactics[tactic][1])],
      bars("Most involved", by("player", counted(some)).slice(0, 8), (player) => choose({ player })),
      bars("Repeated combinations", partners.filter(([, own]) => own.length > 1).slice(0, 4))));
}

function teamSection([team, some]) {
  const groups = by("tactic", some);
  const played = playedBy(team);
  const total = count(counted(some).length, "move") + (played > 1 ? ` in ${played} matches` : "");
  return html("section", { class: `team ${colourOf(team)}` },
    heading(team || "Tactics", `${total}, attacking to the right`),
    groups.length === 1
      ? focus(team, ...groups[0])
      : html("div", { class: groups.length > 6 ? "tiles many" : "tiles" },
          groups.map((group) => tile(team, ...group))));
}

/** Two teams' counts, back to back. */
function sideBySide(sides) {
  const rows = by("tactic", counted(shown));
  const number = (some, team) => some.filter((move) => move.team === team).length;
  const most = Math.max(...rows.flatMap(([, some]) => sides.map(([team]) => number(some, team))));
  const bar = (some, [team]) => html("span", { class: `side ${colourOf(team)}` },
    html("span", { style: `width: ${(85 * number(some, team)) / most}%` }), number(some, team));
  const [first, second] = sides.map(([team]) => html("b", { class: `side ${colourOf(team)}` }, team));
  return rows.length > 1 && html("section", {},
    heading("Side by side"),
    html("div", { class: "panel versus" },
      html("div", {}, first, html("span"), second),
      rows.map(([tactic, some]) => html("button", { onclick: () => choose({ tactic }) },
        bar(some, sides[0]), html("span", {}, tacticName(tactic)), bar(some, sides[1])))));
}

/** Teams down and tactics across, in moves a match. */
function league(sides, sortedBy) {
  const columns = by("tactic", shown).map(([tactic]) => tactic);
  const rows = sides.map(([team, some]) => {
    const own = new Map(by("tactic", counted(some)));
    const rates = columns.map((tactic) => (own.get(tactic)?.length ?? 0) / playedBy(team));
    return { team, rates, rank: rates[sortedBy] ?? rates.reduce((sum, rate) => sum + rate) };
  });
  rows.sort((a, b) => b.rank - a.rank);
  const most = columns.map((_, n) => Math.max(...rows.map((row) => row.rates[n])) || 1);
  const sorter = (tactic, n) => html("th", {}, html("button",
    { onclick: () => $("#teams").replaceChildren(league(sides, n)) },
    tacticName(tactic), n === sortedBy && " ↓"));
  const cell = (team) => (rate, n) => html("td", { style: `--share: ${(100 * rate) / most[n]}%` },
    rate > 0 && html("button", { onclick: () => choose({ team, tactic: columns[n] }) }, rate.toFixed(1)));
  return html("section", {},
    heading("Tactics by team", "Moves a match. Choose a team to see them on the pitch."),
    html("div", { class: `panel league ${columns.length > 12 ? "many" : ""}` }, html("table", {},
      html("thead", {}, html("tr", {}, html("th", {}, "Team"), html("th", {}, "Matches"), columns.map(sorter))),
      html("tbody", {}, rows.map(({ team, rates }) => html("tr", {},
        html("th", {}, html("button", { onclick: () => choose({ team }) }, team)),
        html("td", {}, playedBy(team)),
        rates.map(cell(team))))))));
}

/** A band for each period, as wide as its longest instance, with the minutes below. */
function axis(played, left, right, bottom) {
  const periods = new Map();
  for (const [id, name, offset, end] of played.flatMap((match) => match.periods)) {
    periods.set(id, { name, offset, end: Math.max(end, periods.get(id)?.end ?? 1) });
  }
  const total = [...periods.values()].reduce((sum, period) => sum + period.end, 0);
  const scale = (right - left - 14 * (periods.size - 1)) / total;
  const step = [1, 5, 15, 60, 300, 900].find((s) => s * scale > 44) ?? 3600 * Math.ceil(total / 72000);
  const parts = [];
  let x = left;
  for (const period of periods.values()) {
    period.x = x;
    const narrow = period.end * scale < 60; // such as a shoot-out
    parts.push(svg("text", { x, y: 12, "text-anchor": narrow ? "middle" : "start" }, period.name));
    for (let time = 0; !narrow && time <= period.end; time += step) {
      const at = x + time * scale;
      const text = step < 60 ? `${time} s` : `${(period.offset ?? 0) + time / 60}′`;
      parts.push(svg("path", { class: "tick", d: `M${at} 20V${bottom + 4}` }));
      if (!time || (period.end - time) * scale > 12) {
        parts.push(svg("text", { x: at, y: bottom + 18, "text-anchor": "middle" }, text));
      }
    }
    x += period.end * scale + 14;
  }
  return [parts, (period, time) => (periods.get(period)?.x ?? left) + Math.max(0, time) * scale];
}

/** A lane for each tactic of one match, or for each match of many. */
function drawTimeline(sides) {
  const timed = shown.filter((move) => move.start !== null);
  const all = by("match", timed).sort((a, b) => a[0] - b[0]);
  $("#timeline").hidden = !all.length;
  if (!all.length) return;
  const played = all.slice(0, MOST_LANES).map(([n]) => matches[n]);
  const single = all.length === 1 && sides.length <= 2;
  const lanes = single
    ? [["Goals", [], played[0]], ...by("tactic", timed).map(([tactic, some]) => [tacticName(tactic), some])]
    : played.map((match, n) => [match.name, all[n][1], match]);
  const split = sides.length > 1;
  const colour = (team, match) =>
    sides.length > 2 ? (match.teams.indexOf(team) === 1 ? "second" : "") : colourOf(team);
  const [left, right, height] = [single ? 170 : 230, 1140, split ? 30 : 24];
  const bottom = 20 + lanes.length * height;
  const [ticks, place] = axis(played, left, right, bottom);
  const inView = (team) => single || sides.some(([side]) => side === team);
  const drawn = lanes.map(([name, some, match], n) => {
    const middle = 20 + (n + 0.5) * height;
    const marks = some.map((move) => {
      const tall = split ? 12 : 16;
      const y = middle - (split ? (colour(move.team, match) ? 0 : tall) : tall / 2);
      const x = place(move.period, move.start) - 2;
      return svg("rect",
        { class: `mark ${colour(move.team, match)}`, x, y, width: 4, height: tall, rx: 1.5, onclick: () => enlarge(move) },
        svg("title", {}, caption(move)));
    });
    const goals = (match?.goals ?? []).filter(([team]) => inView(team)).map(([team, period, time]) =>
      svg("circle", { class: `scored ${colour(team, match)}`, cx: place(period, time), cy: middle, r: 5 },
        svg("title", {}, `Goal for ${team}`)));
    return [svg("text", { class: "label", x: 8, y: middle + 4 }, short(name, left / 7.5)), marks, goals];
  });
  const stripes = lanes.map((_, n) =>
    n % 2 === 0 && svg("rect", { class: "lane", y: 20 + n * height, width: right + 12, height }));
  const viewBox = `0 0 ${right + 12} ${bottom + 24}`;
  $("#timeline .panel").replaceChildren(svg("svg", { viewBox }, stripes, ticks, drawn));
  $("#timeline p").replaceChildren(
    ...(sides.length === 2 ? sides : []).map(([team]) => html("span", { class: `swatch ${colourOf(team)}` }, `▮ ${team}`)),
    all.length > MOST_LANES ? `The first ${MOST_LANES} of ${all.length} matches. ` : "",
    sides.length > 2 ? "The team named first is on top. " : "",
    "Rings are goals. Choose a mark to see the move.",
  );
}

function card(move) {
  const template = html("template");
  template.innerHTML = move.card; // report.py has escaped the text in it.
  return filled(template.content.firstChild, { class: `card ${colourOf(move.team)}` }, []);
}

function enlarge(move) {
  $("#closer div").replaceChildren(card(move));
  $("#closer").showModal();
}

function addCards(more) {
  const from = $("#cards").children.length;
  for (const move of shown.slice(from, from + more)) {
    const onclick = (event) => event.target.closest("details") || enlarge(move);
    $("#cards").append(filled(card(move), { onclick }, []));
  }
  const left = shown.length - $("#cards").children.length;
  $("#count").textContent = (left ? `${shown.length - left} of ` : "") + count(shown.length, "move");
  $("#more").hidden = !left;
  $("#more").textContent = `Show ${Math.min(left, PAGE)} more`;
}

function drawCards() {
  const order = $("#order").value;
  shown = passing();
  if (order) shown.sort((a, b) => b[order] - a[order]);
  $("#cards").replaceChildren();
  addCards(PAGE);
}

function draw() {
  const known = ([name, value]) =>
    Object.hasOwn(FILTERS, name) && moves.some((move) => FILTERS[name][0](move).includes(value));
  chosen = Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(known));
  pair = opponents();
  drawFilters();
  drawCards();
  const sides = by("team", shown);
  if (sides.length === 2 && colourOf(sides[0][0])) sides.reverse();
  const sections =
    sides.length > 2 ? [league(sides)] : [sides.length === 2 && sideBySide(sides), ...sides.map(teamSection)];
  $("#teams").replaceChildren(...sections.filter(Boolean));
  drawTimeline(sides);
  const explained = by("tactic", shown).map(([tactic]) => tactics[tactic]).filter(([, about]) => about);
  $("#glossary").replaceChildren(
    ...explained.sort().map(([name, about]) => html("div", {}, html("dt", {}, name), html("dd", {}, about))),
  );
}

for (const name of Object.keys(FILTERS)) {
  const select = $(`select[name=${name}]`);
  select.parentNode.hidden = by(name, moves).length < (name === "result" ? 1 : 2);
  select.onchange = () => choose({ [name]: select.value });
}
$("#filters").hidden = $("#order").parentNode.hidden = !moves.length;
$("#clear").onclick = () => (location.hash = "");
$("#order").onchange = drawCards;
$("#more").onclick = () => addCards(PAGE);
$("#closer").onclick = (event) => event.target === $("#closer") && $("#closer").close();
addEventListener("beforeprint", () => addCards(Math.max(0, MOST_PRINTED - $("#cards").children.length)));
addEventListener("hashchange", () => {
  draw();
  if (scrollY > $("#top").offsetHeight) scrollTo(0, $("#top").offsetHeight);
});
draw();

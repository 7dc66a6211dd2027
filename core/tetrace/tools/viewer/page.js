// Shows what the engine recorded. It holds no game rules, and sets all text through textContent.

const TILE = 8;
const [USUAL_CELL, LARGEST_CELL] = [16, 32]; // only a narrow window makes a block smaller
const ROOM_FOR_CONTROLS = 220; // the height of the header and of what is under the stage
const PAGE_MARGIN = 12;
const SLOT = { columns: 4, rows: 3 }; // the room for a piece in a box
const LETTERS = "RLDUTSBA"; // from bit 7 down
const BUTTONS = ["Right", "Left", "Down", "Up", "Start", "Select", "button", "button"];
const LEDGER_REACH = 105; // entries in the document before and after the one in sight
const WIDE_READOUT = 19; // characters of name and value that one column of the state holds
// Browsers let a page rewrite its address only so often: Chromium 200 times in 10 seconds.
const ADDRESS = { writes: 150, within: 10_000, delay: 250 }; // in milliseconds
const ROLL_REACH = 7; // frames of buttons shown before and after this one
const CHART = { left: 72, right: 8, top: 8, bottom: 18 };

const byId = (id) => document.getElementById(id);
const commas = (number) => number.toLocaleString("en-US");
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

/** A frame as people type or paste it: 10462, 10,462 or 10 462. Otherwise NaN. */
function readFrame(text) {
  const digits = text.replace(/(?<=\d)[,._'\s](?=\d{3}(?!\d))/g, "").trim();
  return /^\d+$/.test(digits) ? Number(digits) : NaN;
}

/** The index of the last of the rising `frames` that is at or before `frame`, or -1. */
function latest(frames, frame) {
  let [low, high] = [0, frames.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (frames[middle] <= frame) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** A value by frame, from its changes and the gaps between them. */
function track({ gaps, values }) {
  let frame = 0;
  const frames = gaps.map((gap) => (frame += gap));
  return (wanted) => values[latest(frames, wanted)];
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));

async function unpack() {
  const packed = new Blob([fromBase64(byId("data").textContent)]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

byId("status").textContent = "Opening…";
const game = await unpack().catch((error) => {
  byId("status").textContent = "Cannot open the game: the file is damaged or the browser too old.";
  throw error;
});
const scene = mapValues(game.scene, track);
let now = game.first;

// Each part of the page builds itself, and returns the function that shows a frame.

function stage() {
  // A look's blocks come as one RGBA strip: empty, then the tiles, then their ghosts backwards.
  const strips = game.looks.map(({ blocks }) => {
    const image = new ImageData(new Uint8ClampedArray(fromBase64(blocks)), TILE);
    const strip = new OffscreenCanvas(image.width, image.height);
    strip.getContext("2d").putImageData(image, 0, 0);
    return strip;
  });
  const surface = (canvas, { columns, rows }) => {
    Object.assign(canvas, { width: columns * TILE, height: rows * TILE });
    canvas.style.width = `calc(var(--cell) * var(--slot, 1) * ${columns})`;
    return Object.assign(canvas.getContext("2d"), { imageSmoothingEnabled: false });
  };
  const field = surface(byId("field"), game);
  const previews = scene.previews(now).map(() => surface(add(byId("next"), "canvas"), SLOT));
  const hold = surface(add(byId("hold"), "canvas"), SLOT);
  byId("next").hidden = !previews.length;
  byId("hold").hidden = !game.has_hold;
  byId("stage").classList.toggle("queue", previews.length > 1);

  // The largest blocks with which the stage fits the window. A whole number of the screen's pixels
  // to each of a block's keeps them crisp.
  const fit = () => {
    const rows = Math.max(game.rows, previews.length * SLOT.rows);
    const step = TILE / devicePixelRatio;
    const tallest = clamp((innerHeight - ROOM_FOR_CONTROLS) / rows, USUAL_CELL, LARGEST_CELL);
    const { style, clientWidth } = document.documentElement;
    for (let steps = Math.max(1, Math.floor(tallest / step)); steps >= 1; steps--) {
      style.setProperty("--cell", `${steps * step}px`);
      const edges = [...byId("stage").children].map((part) => part.getBoundingClientRect().right);
      if (Math.max(...edges) <= clientWidth - PAGE_MARGIN) break;
    }
  };
  addEventListener("resize", fit);
  fit();

  let strip;
  const block = (context, tile, x, y, size = TILE) => {
    const top = (tile * TILE + strip.height) % strip.height;
    context.drawImage(strip, 0, top, TILE, TILE, x, y, size, size);
  };
  const inField = (figure, sign) => {
    for (const [column, row] of figure?.[0] ?? []) {
      block(field, sign * figure[1], column * TILE, row * TILE);
    }
  };
  const inSlot = (context, figure) => {
    const { width, height } = context.canvas;
    context.clearRect(0, 0, width, height);
    if (!figure) return;
    const [cells, tile] = figure;
    const [[left, wide], [top, tall]] = [0, 1].map((axis) => {
      const places = cells.map((cell) => cell[axis]);
      return [Math.min(...places), Math.max(...places) - Math.min(...places) + 1];
    });
    const size = Math.min(TILE, Math.floor(height / tall));
    const [x, y] = [(width - wide * size) >> 1, (height - tall * size) >> 1];
    for (const [column, row] of cells) {
      block(context, tile, x + (column - left) * size, y + (row - top) * size, size);
    }
  };

  return (frame) => {
    strip = strips[scene.look(frame)];
    for (const [name, colour] of Object.entries(game.looks[scene.look(frame)].colours)) {
      byId("stage").style.setProperty(`--${name}`, `rgb(${colour})`);
    }
    fromBase64(scene.field(frame)).forEach((tile, index) => {
      block(field, tile, (index % game.columns) * TILE, Math.floor(index / game.columns) * TILE);
    });
    inField(scene.ghost(frame), -1);
    inField(scene.piece(frame), 1);
    previews.forEach((context, index) => inSlot(context, scene.previews(frame)[index]));
    inSlot(hold, scene.hold(frame));
    byId("banner").textContent = scene.banner(frame);
  };
}

function readouts(id, tracks) {
  const rows = Object.entries(tracks).map(([name, changes]) => {
    const row = add(byId(id), "div");
    add(row, "dt", name);
    const cell = add(row, "dd");
    // Room for the longest value keeps the page still while it plays.
    const longest = changes.values.reduce((most, value) => Math.max(most, value.length), 1);
    cell.style.minWidth = `${longest}ch`;
    row.classList.toggle("wide", name.length + longest > WIDE_READOUT);
    return [cell, track(changes)];
  });
  return (frame) => {
    for (const [cell, value] of rows) {
      cell.textContent = value(frame) || "–";
      const changed = frame > game.first && value(frame) !== value(frame - 1);
      cell.classList.toggle("changed", id === "state" && changed);
    }
  };
}

const spell = (keys) => [...LETTERS].map((letter, i) => (keys & (0x80 >> i) ? letter : ".")).join("");

function pad() {
  const names = { S: "SEL", T: "ST", A: "A", B: "B" };
  const keys = [...LETTERS].map((letter) =>
    Object.assign(add(byId("pad"), "span", names[letter]), { className: letter }),
  );
  return (frame) => {
    const held = spell(scene.buttons(frame));
    keys.forEach((key, index) => key.classList.toggle("held", held[index] !== "."));
    byId("pad").ariaLabel = `Buttons held: ${held.replaceAll(".", "") || "none"}`;
  };
}

function roll() {
  BUTTONS.forEach((name, index) => {
    const key = add(byId("roll-key"), "span");
    add(key, "b", LETTERS[index]);
    key.append(` ${name}`);
  });
  const digits = String(game.last).length;
  const rows = Array.from({ length: 2 * ROLL_REACH + 1 }, (_, index) => {
    const row = add(byId("roll"), "div");
    row.classList.toggle("current", index === ROLL_REACH);
    row.onclick = () => jump(now + index - ROLL_REACH);
    return [add(row, "span"), add(row, "b")];
  });
  return (frame) => {
    rows.forEach(([number, keys], index) => {
      const shown = frame + index - ROLL_REACH;
      const inside = shown >= game.first && shown <= game.last;
      number.textContent = inside ? String(shown).padStart(digits) : " ";
      keys.textContent = inside ? spell(scene.buttons(shown)) : "";
    });
  };
}

const MARKS = ["quirk", "warning"];
const markOf = ({ alarming, quirk }) => (alarming ? "warning" : quirk && "quirk");

function ticks(least, most, wanted) {
  const rough = Math.max(1, (most - least) / wanted);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  const values = [];
  for (let value = Math.ceil(least / step) * step; value <= most; value += step) values.push(value);
  return values;
}

function chart() {
  const area = byId("chart");
  const canvas = area.querySelector("canvas");
  const span = Math.max(1, game.last - game.first);
  const plotWidth = () => area.clientWidth - CHART.left - CHART.right;
  const across = (frame) => CHART.left + ((frame - game.first) / span) * plotWidth();
  const most = (game.with_bank ?? game.score).values.reduce((a, b) => Math.max(a, b), 1);
  const floor = area.clientHeight - CHART.bottom;
  const up = (points) => floor - (points / most) * (floor - CHART.top);
  const colour = (name) => getComputedStyle(area).getPropertyValue(`--${name}`);
  const show = (frame) => (byId("cursor").style.left = `${across(frame)}px`);
  const plot = (pen, { gaps, values }, name) => {
    let [frame, height] = [0, up(values[0])];
    pen.beginPath();
    values.forEach((points, index) => {
      frame += gaps[index];
      pen.lineTo(across(frame), height);
      pen.lineTo(across(frame), (height = up(points)));
    });
    pen.lineTo(across(game.last), height);
    Object.assign(pen, { strokeStyle: colour(name), lineWidth: 1.5 }).stroke();
  };
  const marked = (name) => game.ledger.filter((entry) => markOf(entry) === name);
  byId("legend").hidden = !game.with_bank;
  for (const name of MARKS) byId(`${name}-key`).hidden = !marked(name).length;

  new ResizeObserver(() => {
    canvas.width = area.clientWidth * devicePixelRatio;
    canvas.height = area.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "11px system-ui", textBaseline: "middle", textAlign: "right" });
    for (const points of ticks(0, most, 5)) {
      pen.fillStyle = colour("line");
      pen.fillRect(CHART.left, Math.round(up(points)), plotWidth(), 1);
      pen.fillStyle = colour("muted");
      pen.fillText(commas(points), CHART.left - 8, up(points));
    }
    for (const frame of ticks(game.first, game.last, plotWidth() / 80)) {
      const text = commas(frame);
      const right = across(frame) + pen.measureText(text).width / 2;
      pen.fillText(text, Math.min(right, area.clientWidth), floor + 12);
    }
    if (game.with_bank) plot(pen, game.with_bank, "muted");
    plot(pen, game.score, "accent");
    pen.lineTo(across(game.last), floor);
    pen.lineTo(CHART.left, floor);
    Object.assign(pen, { fillStyle: `${colour("accent")}28` }).fill();
    for (const name of MARKS) {
      pen.fillStyle = colour(name);
      for (const { frame } of marked(name)) pen.fillRect(across(frame) - 0.75, floor - 4, 1.5, 8);
    }
    show(now);
  }).observe(area);

  area.onpointerdown = area.onpointermove = (event) => {
    if (!(event.buttons & 1)) return;
    const x = event.clientX - area.getBoundingClientRect().left - CHART.left;
    jump(game.first + (x / plotWidth()) * span);
  };
  return show;
}

/** What a quirk does, why, and how that is known. */
function explain(parent, { what, why, sources }) {
  add(parent, "p", what);
  add(add(parent, "p"), "b", "Why: ").after(why);
  for (const source of sources) {
    const line = Object.assign(add(parent, "p", "Source: "), { className: "sources" });
    const [, address, rest] = source.match(/^(https?:\S+)?(.*)/s);
    if (address) Object.assign(add(line, "a", address), { href: address, target: "_blank" });
    line.append(rest);
  }
}

function quirks() {
  for (const [name, quirk] of Object.entries(game.quirks)) {
    const details = add(byId("quirks"), "details");
    const summary = add(details, "summary");
    Object.assign(add(summary, "span", name), { className: "quirk" }).after(`: ${quirk.title}`);
    explain(details, quirk);
  }
  byId("quirk-panel").hidden = !Object.keys(game.quirks).length;
  return () => {};
}

let entryFrames = [];

function ledger() {
  // Only the entries near those in sight are in the document, so a long ledger costs nothing.
  const list = byId("ledger");
  const rows = new Map();
  let entries, current, explained;
  const row = (index) => {
    const { frame, points, score, reason, quirk } = entries[index];
    const button = Object.assign(document.createElement("button"), { className: "entry" });
    const signed = points ? (points > 0 ? "+" : "") + commas(points) : "";
    const words = quirk ? `${reason} (${quirk})` : reason;
    for (const text of [commas(frame), signed, commas(score), words]) add(button, "span", text);
    if (markOf(entries[index])) button.classList.add(markOf(entries[index]));
    button.onclick = () => jump(frame);
    return button;
  };
  const holdAround = (middle) => {
    const from = Math.max(0, middle - LEDGER_REACH);
    const to = Math.min(entries.length, middle + LEDGER_REACH);
    for (const [index, button] of rows) {
      if (index < from || index >= to) rows.delete(index) && button.remove();
    }
    for (let index = to - 1; index >= from; index--) {
      if (rows.has(index)) continue;
      rows.set(index, byId("entries").insertBefore(row(index), rows.get(index + 1) ?? null));
    }
  };
  const paint = () => {
    for (const why of list.querySelectorAll(".why")) why.remove();
    const named = new Set();
    for (const [index, button] of rows) {
      const { frame, quirk } = entries[index];
      button.classList.toggle("current", frame === entryFrames[current]);
      button.classList.toggle("later", index > current);
      if (frame === explained && game.quirks[quirk] && !named.has(quirk)) {
        named.add(quirk);
        const why = Object.assign(document.createElement("div"), { className: "why" });
        explain(why, game.quirks[quirk]);
        button.after(why);
      }
    }
  };
  const show = (frame) => {
    // A quirk's entry is explained while the page rests on its frame.
    const index = latest(entryFrames, frame);
    const resting = playing === null && entryFrames[index] === frame ? frame : null;
    if (index === current && resting === explained) return;
    [current, explained] = [index, resting];
    holdAround(index);
    paint();
    reveal();
  };
  const reveal = () => {
    const lit = [...list.querySelectorAll(".current, .why")];
    const top = lit[0]?.offsetTop ?? 0;
    const bottom = lit.length ? lit.at(-1).offsetTop + lit.at(-1).offsetHeight : 0;
    if (top < list.scrollTop || bottom > list.scrollTop + list.clientHeight) {
      list.scrollTop = Math.min(top, (top + bottom - list.clientHeight) / 2);
    }
  };
  list.onscroll = () => {
    const inSight = [...rows].filter(([, button]) => button.offsetTop >= list.scrollTop);
    const first = Math.min(...inSight.map(([index]) => index));
    const reaches = (by) => rows.has(clamp(first + by, 0, entries.length - 1));
    if (!inSight.length || (reaches(-LEDGER_REACH / 3) && reaches(LEDGER_REACH / 3))) return;
    const below = rows.get(first).offsetTop - list.scrollTop;
    holdAround(first);
    paint();
    list.scrollTop = rows.get(first).offsetTop - below;
  };
  const choose = () => {
    entries = game.ledger.filter(({ quirk }) => quirk || !byId("quirks-only").checked);
    entryFrames = entries.map(({ frame }) => frame);
    byId("entries").replaceChildren();
    rows.clear();
    current = undefined;
  };
  byId("quirks-only").onchange = () => {
    choose();
    show(now);
  };
  choose();
  new ResizeObserver(() => rows.has(current) && reveal()).observe(list);
  return show;
}

/** A time as speedrunners write it: 2:53.13. */
function clock(seconds) {
  const hundredths = Math.round(100 * seconds);
  const minutes = Math.floor(hundredths / 6000);
  const two = (number) => String(number).padStart(2, "0");
  const start = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${start}:${two(Math.floor(hundredths / 100) % 60)}.${two(hundredths % 100)}`;
}

function position() {
  Object.assign(byId("scrub"), { min: game.first, max: game.last });
  byId("scrub").oninput = () => jump(byId("scrub").valueAsNumber);
  const box = byId("frame");
  box.onfocus = () => {
    pause();
    box.select();
  };
  box.onchange = () => jump(readFrame(box.value));
  box.onkeydown = ({ key }) => {
    if (key === "Escape") box.value = now;
    if (key === "Enter" || key === "Escape") box.blur(); // the keys step again
  };
  const delay = track(game.delay);
  const seconds = (frame) => (frame - game.first_row + 1) / game.frame_rate + delay(frame) / 1000;
  byId("time").hidden = !game.has_clock;
  return (frame) => {
    byId("scrub").value = box.value = frame;
    byId("time").textContent = clock(seconds(frame));
  };
}

/** The page's address names the frame, as in game.html#10462, so a reload or a link opens on it. */
function address() {
  const link = byId("link");
  link.hidden = location.protocol === "about:"; // in a notebook it has no address of its own
  if (link.hidden) return () => {};
  const label = link.textContent;
  let [pending, recent] = [null, []];
  const write = () => {
    if (location.hash === `#${now}`) return;
    recent.push(performance.now());
    try {
      history.replaceState(null, "", `#${now}`);
    } catch {
      writeSoon();
    }
  };
  const writeSoon = () => {
    pending ??= setTimeout(() => {
      pending = null;
      write();
    }, ADDRESS.delay);
  };
  link.onclick = async (event) => {
    event.preventDefault();
    write();
    try {
      await navigator.clipboard.writeText(link.href);
      link.textContent = "Copied";
    } catch {
      prompt("The address of this frame:", link.href);
    }
  };
  return (frame) => {
    link.href = `#${frame}`;
    link.textContent = label;
    recent = recent.filter((time) => performance.now() - time < ADDRESS.within);
    if (playing === null && recent.length < ADDRESS.writes) write();
    else writeSoon();
  };
}

// Moving through the game.

let playing = null; // the pending animation frame

function show(frame) {
  if (Number.isFinite(frame)) now = clamp(Math.round(frame), game.first, game.last);
  for (const part of parts) part(now);
}

function pause() {
  cancelAnimationFrame(playing);
  playing = null;
  byId("play").textContent = "Play";
}

function jump(frame) {
  pause();
  show(frame);
}

function playOrPause() {
  if (playing !== null) return jump(now);
  let exact = now === game.last ? game.first : now;
  let before;
  const tick = (time) => {
    // A tab that was hidden carries on from where it was.
    const seconds = Math.min(0.25, (time - (before ?? time)) / 1000);
    exact += seconds * game.frame_rate * byId("speed").value;
    before = time;
    show(Math.floor(exact));
    if (now === game.last) jump(now);
    else playing = requestAnimationFrame(tick);
  };
  byId("play").textContent = "Pause";
  playing = requestAnimationFrame(tick);
}

const forwardTo = (frames) => jump(frames[latest(frames, now) + 1] ?? game.last);
const backTo = (frames) => jump(frames[latest(frames, now - 1)] ?? game.first);

function changeSpeed(by) {
  const speed = byId("speed");
  speed.selectedIndex = clamp(speed.selectedIndex + by, 0, speed.length - 1);
}

const KEYS = {
  " ": playOrPause,
  ArrowLeft: () => jump(now - 1),
  ArrowRight: () => jump(now + 1),
  "Shift+ArrowLeft": () => backTo(game.pieces),
  "Shift+ArrowRight": () => forwardTo(game.pieces),
  "[": () => backTo(entryFrames),
  "]": () => forwardTo(entryFrames),
  "-": () => changeSpeed(-1),
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
  q: () => byId("quirks-only").click(),
  Home: () => jump(game.first),
  End: () => jump(game.last),
};
byId("play").onclick = playOrPause;
byId("previous-frame").onclick = KEYS.ArrowLeft;
byId("next-frame").onclick = KEYS.ArrowRight;
byId("previous-piece").onclick = KEYS["Shift+ArrowLeft"];
byId("next-piece").onclick = KEYS["Shift+ArrowRight"];

/** Whether the control that has the focus needs this key for itself. */
function keeps({ key, target }) {
  if (target === byId("frame")) return key !== " " || typing();
  return key === " " && target.matches?.("summary:focus-visible");
}
const typing = () => byId("frame").value !== String(now);

addEventListener("keydown", (event) => {
  const action = (event.shiftKey && KEYS[`Shift+${event.key}`]) || KEYS[event.key];
  if (!action || event.ctrlKey || event.metaKey || keeps(event)) return;
  if (event.altKey && event.key.startsWith("Arrow")) return; // the browser's Back and Forward
  event.preventDefault();
  if (event.key === " ") event.target.blur?.(); // or its release would press that control too
  action();
});

function followLink() {
  const text = location.hash.slice(1).replace(/%2C|%20/gi, ",");
  jump(readFrame(text));
}
addEventListener("hashchange", followLink);

document.title = `${game.name} - tetrace`;
byId("name").textContent = game.name;
byId("facts").textContent = game.facts.join("  ·  ");
byId("warnings").textContent = game.warnings.join("\n");
byId("comments").hidden = !game.comments.length;
byId("comments").querySelector("pre").textContent = game.comments.join("\n");
byId("status").hidden = true;
byId("page").hidden = false;
const parts = [
  readouts("counters", game.counters),
  readouts("state", game.state),
  pad(),
  stage(), // it takes the room that those leave
  roll(),
  chart(),
  ledger(),
  quirks(),
  position(),
  address(),
];
followLink();

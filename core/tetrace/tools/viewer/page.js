// Shows what the engine recorded. It holds no game rules, and sets all text through textContent.

const TILE = 8;
const LARGEST_CELL = 32;
const SLOT = { columns: 4, rows: 3 }; // the room for a piece in a box
const LETTERS = "RLDUTSBA"; // from bit 7 down
const ROW = 22; // the height of a ledger entry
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
    canvas.style.width = `calc(var(--cell) * ${columns})`;
    return Object.assign(canvas.getContext("2d"), { imageSmoothingEnabled: false });
  };
  const field = surface(byId("field"), game);
  const previews = scene.previews(now).map(() => surface(add(byId("next"), "canvas"), SLOT));
  const hold = surface(add(byId("hold"), "canvas"), SLOT);
  byId("next").hidden = !previews.length;
  byId("hold").hidden = !game.has_hold;
  byId("boxes").hidden = !previews.length && !game.has_hold;
  if (previews.length > 1) {
    // A queue gets a column of its own, and the held piece moves to the field's left.
    byId("stage").prepend(byId("beside"));
    byId("stage").append(byId("next"));
    byId("boxes").hidden = !game.has_hold;
  }

  const fit = () => {
    const rows = Math.max(game.rows, previews.length * SLOT.rows);
    const columns = game.columns + (previews.length > 1 ? SLOT.columns : 0);
    const room = Math.min((innerHeight - 230) / rows, (innerWidth - 245) / columns);
    // A whole number of the screen's pixels to each of a block's keeps it crisp.
    const step = TILE / devicePixelRatio;
    const cell = Math.max(1, Math.floor(clamp(room, TILE, LARGEST_CELL) / step)) * step;
    document.documentElement.style.setProperty("--cell", `${cell}px`);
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
    return [add(row, "dd"), track(changes)];
  });
  return (frame) => {
    for (const [cell, value] of rows) {
      cell.textContent = cell.title = value(frame);
      cell.classList.toggle("changed", frame > game.first && value(frame) !== value(frame - 1));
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
  byId("legend").hidden = !game.with_bank;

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
    pen.fillStyle = colour("quirk");
    for (const entry of game.ledger.filter(({ quirk }) => quirk)) {
      pen.fillRect(across(entry.frame) - 0.5, floor - 3, 1, 6);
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

let entryFrames = [];

function ledger() {
  // Only the entries in sight are in the document, so a long ledger costs nothing.
  const list = byId("ledger");
  let entries, current;
  const rows = new Map();
  const row = (index) => {
    const { frame, points, score, reason, quirk } = entries[index];
    const button = Object.assign(add(byId("entries"), "button"), { className: "entry" });
    button.title = quirk ? `${reason} (${quirk})` : reason;
    const signed = points ? (points > 0 ? "+" : "") + commas(points) : "";
    for (const text of [commas(frame), signed, commas(score), button.title]) add(button, "span", text);
    button.classList.toggle("quirk", Boolean(quirk));
    button.style.top = `${index * ROW}px`;
    button.onclick = () => jump(frame);
    return button;
  };
  const paint = () => {
    const from = Math.max(0, Math.floor(list.scrollTop / ROW) - 2);
    const to = Math.min(entries.length, from + Math.ceil(list.clientHeight / ROW) + 5);
    for (const [index, button] of rows) {
      if (index < from || index >= to) rows.delete(index) && button.remove();
    }
    for (let index = from; index < to; index++) {
      if (!rows.has(index)) rows.set(index, row(index));
      rows.get(index).classList.toggle("current", entryFrames[index] === entryFrames[current]);
      rows.get(index).classList.toggle("later", index > current);
    }
  };
  const show = (frame) => {
    const index = latest(entryFrames, frame);
    const top = index * ROW - list.scrollTop;
    if (index !== current && (top < 0 || top + ROW > list.clientHeight)) {
      list.scrollTop = index * ROW - list.clientHeight / 2;
    }
    current = index;
    paint();
  };
  const choose = () => {
    entries = game.ledger.filter(({ quirk }) => quirk || !byId("quirks-only").checked);
    entryFrames = entries.map(({ frame }) => frame);
    byId("entries").replaceChildren();
    byId("entries").style.height = `${entries.length * ROW}px`;
    rows.clear();
    current = undefined;
    show(now);
  };
  list.style.setProperty("--row", `${ROW}px`);
  list.onscroll = paint;
  byId("quirks-only").onchange = choose;
  choose();
  new ResizeObserver(paint).observe(list);
  return show;
}

function position() {
  for (const id of ["scrub", "frame"]) Object.assign(byId(id), { min: game.first, max: game.last });
  byId("scrub").oninput = () => jump(byId("scrub").valueAsNumber);
  byId("frame").onfocus = () => pause();
  byId("frame").onchange = () => jump(byId("frame").valueAsNumber);
  return (frame) => {
    byId("scrub").value = byId("frame").value = frame;
    const hundredths = Math.round((100 * (frame - game.first_row + 1)) / game.frame_rate);
    const seconds = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
    byId("time").textContent = `${Math.floor(hundredths / 6000)}:${seconds}`;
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
  if (playing !== null) return pause();
  let exact = now === game.last ? game.first : now;
  let before;
  const tick = (time) => {
    // A tab that was hidden carries on from where it was.
    const seconds = Math.min(0.25, (time - (before ?? time)) / 1000);
    exact += seconds * game.frame_rate * byId("speed").value;
    before = time;
    show(Math.floor(exact));
    if (now === game.last) pause();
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
  Home: () => jump(game.first),
  End: () => jump(game.last),
};
byId("play").onclick = playOrPause;
byId("previous-frame").onclick = KEYS.ArrowLeft;
byId("next-frame").onclick = KEYS.ArrowRight;
byId("previous-piece").onclick = KEYS["Shift+ArrowLeft"];
byId("next-piece").onclick = KEYS["Shift+ArrowRight"];
addEventListener("keydown", (event) => {
  const action = (event.shiftKey && KEYS[`Shift+${event.key}`]) || KEYS[event.key];
  const taken = event.key === " " ? "#quirks-only, summary, select" : "#frame";
  if (!action || event.ctrlKey || event.metaKey || event.target.matches?.(taken)) return;
  if (event.altKey && event.key.startsWith("Arrow")) return; // the browser's Back and Forward
  event.preventDefault();
  action();
});

// A link such as game.html#10462 opens on that frame.
const followLink = () => jump(Number.parseInt(location.hash.slice(1), 10));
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
  stage(),
  readouts("counters", game.counters),
  readouts("state", game.state),
  pad(),
  roll(),
  chart(),
  ledger(),
  position(),
];
followLink();

// The page's state and event handlers. Input text is only ever set as textContent.

const getElement = (id) => document.getElementById(id);
const DEGREES_PER_PIXEL = 0.5, VIDEO_FRAME_RATE = 30, HINT = "drag to rotate, scroll to zoom";
const groups = scene.groups.map((group) => ({ ...group, mean: dequantise(group.mean), modes: group.modes.map(dequantise) }));

const state = {
  rows: scene.rows, // of the chosen individual, in the chosen order
  videoBounds: null, // of that individual's images; null for all rows
  rowIndex: 0,
  base: null, // the shape that the sliders deform: a row's, or the mean
  baseCoefficients: [], // the base's own coefficients
  weights: [], // the sliders'
  view: { rotation: makeViewpointRotation(50, 22), zoom: 1 },
  pixels: [], // of the shape's points
  playbackTimer: null,
};
const getCurrentRow = () => state.rows[state.rowIndex];
const getCurrentGroup = () => groups[getCurrentRow().group];

function computeCurrentShape() {
  const shape = state.base.slice();
  getCurrentGroup().modes.forEach((mode, k) => {
    const step = state.weights[k] - state.baseCoefficients[k];
    for (let i = 0; step !== 0 && i < shape.length; i++) shape[i] += step * mode[i];
  });
  return shape;
}

// The camera's frame is displayed with z up and y along the optical axis.
function redrawShape() {
  const isCameraFrame = getElement("camera-frame").checked;
  const rotation = composeRotations(makeAxisRotation("x", -90), dequantise(getCurrentRow().rotation));
  const shape = isCameraFrame ? rotateShape(rotation, computeCurrentShape()).flat() : computeCurrentShape();
  const mean = isCameraFrame ? null : getCurrentGroup().mean;
  state.pixels = drawShape(getElement("shape"), shape, mean, state.view, getElement("names").checked);
}

function redraw() {
  redrawShape();
  (state.videoBounds ? drawVideoFrame : drawImage)(getElement("image"), computeCurrentShape(), getCurrentRow(), state.videoBounds);
  if (!getElement("comparison").hidden) drawRotations(getElement("rotations"), computeCurrentShape(), getCurrentRow());
  if (!getElement("cameras").hidden) drawViewpoints(getElement("viewpoints"), getCurrentRow());
}

// Returns the coefficient of `shape` for `mode`, in standard deviations.
function projectOntoMode(shape, mean, mode) {
  let dotProduct = 0, length = 0;
  mode.forEach((value, i) => {
    dotProduct += value * (shape[i] - mean[i]) || 0;
    length += value * value;
  });
  return dotProduct / length || 0;
}

function createSlider(varianceRatio, k) {
  const createElement = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const input = createElement("input", { type: "range", min: -4, max: 4, step: 0.01, value: state.weights[k] });
  const output = createElement("output", { value: state.weights[k].toFixed(2) });
  input.oninput = () => {
    state.weights[k] = input.valueAsNumber;
    output.value = input.valueAsNumber.toFixed(2);
    redraw();
  };
  const row = createElement("label");
  row.append(`Mode ${k + 1}`, input, output, createElement("small", { textContent: `${(100 * varianceRatio).toFixed(1)}%` }));
  return row;
}

function setBaseShape(base) {
  const { mean, modes, varianceRatios } = getCurrentGroup();
  state.base = base;
  state.baseCoefficients = modes.map((mode) => projectOntoMode(base, mean, mode));
  state.weights = state.baseCoefficients.slice();
  getElement("modes").replaceChildren(...(modes.length ? varianceRatios.map(createSlider) : ["There are none to show."]));
  redraw();
}

function selectRow(rowIndex) {
  state.rowIndex = (rowIndex + state.rows.length) % state.rows.length;
  const row = getCurrentRow();
  const formatValue = (name, value, unit = "") => value !== undefined && `${name} ${+value.toPrecision(3)}${unit}`;
  getElement("row-index").value = state.rowIndex;
  getElement("row-details").textContent = [
    `${state.rowIndex + 1} of ${state.rows.length}`, `id ${row.id}`, row.frame !== undefined && `frame ${row.frame}`,
    getCurrentGroup().name, isRowOk(row) && row.status,
    row.azimuth === undefined && "no camera",
    formatValue("azimuth", row.azimuth, "°"), formatValue("elevation", row.elevation, "°"), formatValue("rmse", row.rmse),
    formatValue("rotation_sd", row.sd, "°"), formatValue("error", row.error, "°"),
  ].filter(Boolean).join(" · ");
  getElement("status").textContent = row.status || "no shape";
  getElement("status").hidden = isRowOk(row);
  document.body.classList.toggle("not-ok", !isRowOk(row));
  setBaseShape(dequantise(row.shape));
}

// Applies the choices of individual and order, and shows the first row.
function updateRowList() {
  const videoRows = individualRows[getElement("individual").value], rows = videoRows ?? scene.rows;
  const sign = { given: 0, best: 1, worst: -1 }[getElement("order").value];
  const key = (row) => (row.sortError === undefined ? Number.MAX_VALUE : sign * row.sortError);
  const hasObservations = rows.some((row) => row.observations);
  state.rows = sign ? rows.toSorted((a, b) => key(a) - key(b)) : rows;
  state.videoBounds = videoRows ? computeVideoBounds(videoRows) : null;
  document.body.classList.toggle("video", Boolean(videoRows));
  getElement("image-title").textContent = videoRows && hasObservations ? "Input keypoints" : "Image";
  getElement("key").textContent = hasObservations ? `${videoRows ? "the reprojection is grey" : "crosses are observed"}, and green rings imputed` : "";
  getElement("row-index").max = rows.length - 1;
  getElement("statuses").hidden = rows.every(isRowOk);
  drawStatusStrip(getElement("statuses"), state.rows);
  selectRow(0);
}

// Rows are selected by elapsed time, so a slow browser skips some and keeps the rate.
function setPlaying(isPlaying) {
  const period = 1000 / Math.max(1, getElement("rate").valueAsNumber || 1);
  let shownTime = performance.now();
  const advanceRows = () => {
    const rowCount = Math.max(1, Math.round((performance.now() - shownTime) / period));
    shownTime = Math.min(performance.now(), shownTime + rowCount * period);
    selectRow(state.rowIndex + rowCount);
  };
  clearInterval(state.playbackTimer);
  state.playbackTimer = isPlaying ? setInterval(advanceRows, period) : null;
  getElement("play").textContent = isPlaying ? "Pause" : "Play";
}

// Shows `row`, switching to its individual if it is not in the current list.
function showRow(row) {
  if (!state.rows.includes(row)) {
    getElement("individual").value = row.individual ?? "all";
    updateRowList();
  }
  selectRow(state.rows.indexOf(row));
}

function setViewRotation(rotation) {
  state.view.rotation = rotation;
  redrawShape();
}

// The index of the pixel nearest to the pointer, or -1 if none is within `maxDistance`.
function findNearestPixel(pixels, event, maxDistance) {
  let best = -1;
  pixels.forEach(([x, y], i) => {
    const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
    if (distance < maxDistance) [best, maxDistance] = [i, distance];
  });
  return best;
}

function bindShapeControls(canvas) {
  let lastEvent = null;
  canvas.onpointerdown = (event) => {
    lastEvent = event;
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointerup = canvas.onpointercancel = () => (lastEvent = null);
  canvas.onpointermove = (event) => {
    getElement("hint").textContent = (!lastEvent && scene.names[findNearestPixel(state.pixels, event, 12)]) || HINT;
    if (!lastEvent) return;
    // Horizontal drags rotate about the object's z axis, vertical drags about the screen's x axis.
    const spin = makeAxisRotation("z", DEGREES_PER_PIXEL * (event.clientX - lastEvent.clientX));
    const tilt = makeAxisRotation("x", DEGREES_PER_PIXEL * (event.clientY - lastEvent.clientY));
    lastEvent = event;
    setViewRotation(composeRotations(tilt, composeRotations(state.view.rotation, spin)));
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    state.view.zoom = Math.max(0.1, Math.min(30, state.view.zoom * 1.1 ** -Math.sign(event.deltaY)));
    redrawShape();
  };
  for (const button of document.querySelectorAll("[data-view]"))
    button.onclick = () => setViewRotation(makeViewpointRotation(...button.dataset.view.split(" ").map(Number)));
  getElement("camera").onclick = () => setViewRotation(getElement("camera-frame").checked ? makeViewpointRotation(0, 0) : dequantise(getCurrentRow().rotation));
  getElement("names").onchange = getElement("camera-frame").onchange = redrawShape;
  getElement("mean").onclick = () => setBaseShape(getCurrentGroup().mean);
  getElement("reset-shape").onclick = () => selectRow(state.rowIndex);
}

function bindRowControls() {
  getElement("previous").onclick = () => selectRow(state.rowIndex - 1);
  getElement("next").onclick = () => selectRow(state.rowIndex + 1);
  getElement("row-index").oninput = (event) => selectRow(event.target.valueAsNumber);
  getElement("play").onclick = () => setPlaying(!state.playbackTimer);
  getElement("rate").onchange = () => setPlaying(Boolean(state.playbackTimer));
  getElement("order").onchange = getElement("individual").onchange = updateRowList;
  getElement("statuses").onclick = ({ offsetX, target }) => selectRow(Math.round((state.rows.length - 1) * offsetX / target.clientWidth));
  getElement("find").oninput = ({ target }) => {
    const rows = state.rows.concat(scene.rows);
    const match = rows.find((row) => row.id === target.value) ?? rows.find((row) => row.id.includes(target.value));
    target.setAttribute("aria-invalid", !match);
    if (match && target.value) showRow(match);
  };
  getElement("viewpoints").onclick = (event) => {
    const pixels = scene.rows.map((row) => getViewpointPixel(event.target, row.group === getCurrentRow().group ? row : {}));
    const rowIndex = findNearestPixel(pixels, event, 30);
    if (rowIndex >= 0) showRow(scene.rows[rowIndex]);
  };
  document.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && !event.altKey && !["INPUT", "SELECT"].includes(event.target.tagName)) selectRow(state.rowIndex + step);
    if (event.key === " " && [document.body, getElement("row-index")].includes(event.target)) {
      event.preventDefault();
      setPlaying(!state.playbackTimer);
    }
  };
}

function showSummary() {
  const anyRowHas = (key) => scene.rows.some((row) => row[key] !== undefined);
  document.title = getElement("title").textContent = scene.title;
  getElement("summary").textContent = [
    scene.rows.length < scene.drawable ? `${scene.rows.length} of ${scene.drawable} rows` : `${scene.drawable} rows`,
    scene.skippedRowCount && `${scene.skippedRowCount} more with nothing to draw`,
    `${pointCount} points`,
    scene.sides.some(Boolean) && "left is blue and right is orange",
    !anyRowHas("individual") && "the mean is grey",
  ].filter(Boolean).join(", ");
  getElement("hint").textContent = HINT;
  getElement("alignment").textContent = scene.aligned ? "after alignment" : "";
  getElement("comparison").hidden = !anyRowHas("truth");
  getElement("cameras").hidden = getElement("camera").hidden = getElement("camera-frame-option").hidden = !anyRowHas("azimuth");
  getElement("order").hidden = !anyRowHas("sortError");
}

// Lists the individuals that have rows on the page. The first is selected, and plays as a video.
function listIndividuals() {
  const select = getElement("individual");
  individualRows.forEach((rows, index) => {
    const notOkCount = rows.filter((row) => !isRowOk(row)).length;
    const label = `${scene.individuals[index] || "video"} (${rows.length} frames${notOkCount ? `, ${notOkCount} not ok` : ""})`;
    if (rows.length) select.add(new Option(label, index));
  });
  select.hidden = select.length === 0;
  select.add(new Option("all rows", "all"));
  if (select.hidden) return;
  getElement("rate").value = VIDEO_FRAME_RATE;
  getElement("camera-frame").checked = !getElement("camera-frame-option").hidden;
}

showSummary();
listIndividuals();
bindShapeControls(getElement("shape"));
bindRowControls();
window.onresize = () => {
  drawStatusStrip(getElement("statuses"), state.rows);
  redraw();
};
updateRowList();

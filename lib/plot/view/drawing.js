// Draws on the page's canvases. Lengths are in units of the mean shape's radius, rotations are nine
// numbers by rows, and a point that a row lacks is NaN.
"use strict";

const scene = JSON.parse(document.getElementById("scene").textContent);
const pointCount = scene.names.length;
const markerRadius = Math.max(1, Math.min(3.5, 24 / Math.sqrt(pointCount)));
const COLOURS = {
  left: "#0072b2", middle: "#555", right: "#d55e00", background: "#ccc", grid: "#e4e4e4",
  observed: "#111", residual: "#e0002a", imputed: "#009e73", notOk: "#b3003c",
};
const MARGIN = 24, MIN_RELATIVE_DISTANCE = 0.2;

const dequantise = (steps) => Float64Array.from(steps, (value) => (value ?? NaN) / scene.steps);
const getSideColour = (side) => (side < 0 ? COLOURS.left : side > 0 ? COLOURS.right : COLOURS.middle);

// The rotation `first`, followed by `second`.
function composeRotations(second, first) {
  return Array.from({ length: 9 }, (_, i) => {
    const row = i - (i % 3), column = i % 3;
    return second[row] * first[column] + second[row + 1] * first[column + 3] +
      second[row + 2] * first[column + 6];
  });
}

function makeAxisRotation(axis, degrees) {
  const cos = Math.cos(degrees * Math.PI / 180), sin = Math.sin(degrees * Math.PI / 180);
  return {
    x: [1, 0, 0, 0, cos, -sin, 0, sin, cos],
    y: [cos, 0, sin, 0, 1, 0, -sin, 0, cos],
    z: [cos, -sin, 0, sin, cos, 0, 0, 0, 1],
  }[axis];
}

const makeViewpointRotation = (azimuth, elevation) => composeRotations(makeAxisRotation("x", 90 + elevation), makeAxisRotation("z", -azimuth));

function rotateShape(r, shape) {
  return Array.from({ length: pointCount }, (_, p) => {
    const x = shape[3 * p], y = shape[3 * p + 1], z = shape[3 * p + 2];
    return [r[0] * x + r[1] * y + r[2] * z, r[3] * x + r[4] * y + r[5] * z, r[6] * x + r[7] * y + r[8] * z];
  });
}

// Returns [x, y, depth] of each point as the row's camera sees it, with the shape's centre at (0, 0).
// The camera is that of vantage-reconstruction(5).
function projectShape(row, shape) {
  const points = rotateShape(dequantise(row.rotation), shape), { inverseDepth } = row;
  if (!inverseDepth) return points;
  const offset = dequantise(row.offset);
  const projectPoint = (point) => {
    const factor = inverseDepth / Math.max(1 + inverseDepth * (point[2] + offset[2]), MIN_RELATIVE_DISTANCE);
    const x = factor * (point[0] + offset[0]), y = factor * (point[1] + offset[1]);
    return (row.lens === undefined ? [x, y] : distortPoint(scene.lenses[row.lens], x, y)).map((value) => value / inverseDepth);
  };
  const centre = projectPoint([0, 0, 0]);
  return points.map((point) => [...projectPoint(point).map((value, axis) => value - centre[axis]), point[2]]);
}

// Applies OpenCV's lens model to normalised coordinates. The result is in units of fx.
function distortPoint([fx, fy, , , k1, k2, p1, p2, k3], x, y) {
  const r2 = x * x + y * y, factor = 1 + r2 * (k1 + r2 * (k2 + r2 * k3)) + 2 * (p1 * y + p2 * x);
  return [x * factor + p2 * r2, (y * factor + p1 * r2) * fy / fx];
}

// Returns [x, y, 0] of each input keypoint, NaN where it is hidden; or [] without --observed.
function getObservations(row) {
  const flat = dequantise(row.observations ?? []);
  return Array.from({ length: flat.length / 2 }, (_, p) => [flat[2 * p], flat[2 * p + 1], 0 * flat[2 * p]]);
}

// Clears a canvas at the screen's resolution.
function resetCanvas(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px Helvetica, Arial, sans-serif";
  context.lineCap = "round";
  return { context, width, height };
}

// Returns the viewport transform, from point to pixel, that fits `points` to the box.
function fitViewport(points, left, width, height) {
  const low = [Infinity, Infinity], high = [-Infinity, -Infinity];
  for (const point of points) {
    for (const axis of [0, 1]) {
      if (point[axis] < low[axis]) low[axis] = point[axis];
      if (point[axis] > high[axis]) high[axis] = point[axis];
    }
  }
  const zoom = Math.min((width - 2 * MARGIN) / (high[0] - low[0]), (height - 2 * MARGIN) / (high[1] - low[1]), 1e4);
  return ([x, y]) => [left + width / 2 + zoom * (x - (low[0] + high[0]) / 2), height / 2 + zoom * (y - (low[1] + high[1]) / 2)];
}

function drawLine(context, from, to, colour, width) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.beginPath();
  context.moveTo(...from);
  context.lineTo(...to);
  context.stroke();
}

function drawDisc(context, position, radius, colour) {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(...position, radius, 0, 2 * Math.PI);
  context.fill();
}

function drawRing(context, position, radius, colour) {
  context.strokeStyle = colour;
  context.lineWidth = Math.min(2, radius / 3);
  context.beginPath();
  context.arc(...position, radius, 0, 2 * Math.PI);
  context.stroke();
}

function drawLabel(context, text, x, y, align = "center") {
  context.fillStyle = "#444";
  context.textAlign = align;
  context.fillText(text, x, y);
}

// Draws edges and points from back to front, with opacity decreasing with depth.
function drawWireframe(context, points, toPixel, background = false) {
  const dots = background && scene.edges.length ? [] : points.map((_, p) => [p, p]);
  const strokes = scene.edges.concat(dots)
    .map(([from, to]) => ({ from, to, depth: points[from][2] + points[to][2] }))
    .filter((stroke) => !Number.isNaN(stroke.depth))
    .sort((a, b) => b.depth - a.depth);
  for (const { from, to, depth } of strokes) {
    const span = strokes[0].depth - strokes.at(-1).depth;
    const colour = background ? COLOURS.background : getSideColour(scene.sides[from] + scene.sides[to]);
    context.globalAlpha = background || span === 0 ? 1 : 0.4 + 0.6 * (strokes[0].depth - depth) / span;
    if (from === to) drawDisc(context, toPixel(points[from]), markerRadius, colour);
    else drawLine(context, toPixel(points[from]), toPixel(points[to]), colour, markerRadius * (background ? 0.4 : 0.6));
  }
  context.globalAlpha = 1;
}

// Returns the pixel position of each point. `mean` may be null.
function drawShape(canvas, shape, mean, view, showNames) {
  const { context, width, height } = resetCanvas(canvas);
  const zoom = 0.44 * Math.min(width, height) * view.zoom;
  const toPixel = ([x, y]) => [width / 2 + zoom * x, height / 2 + zoom * y];
  const points = rotateShape(view.rotation, shape);
  if (mean) drawWireframe(context, rotateShape(view.rotation, mean), toPixel, true);
  drawWireframe(context, points, toPixel);
  ["x", "y", "z"].forEach((name, axis) => {
    const tip = (length) => [40 + length * view.rotation[axis], height - 40 + length * view.rotation[3 + axis]];
    drawLine(context, tip(0), tip(22), "#999", 1);
    drawLabel(context, name, tip(30)[0], tip(30)[1] + 4);
  });
  const pixels = points.map(toPixel);
  if (showNames) pixels.forEach(([x, y], p) => drawLabel(context, scene.names[p], x + 6, y - 6, "left"));
  return pixels;
}

function drawImage(canvas, shape, row) {
  const { context, width, height } = resetCanvas(canvas);
  const points = projectShape(row, shape), observations = getObservations(row);
  const toPixel = fitViewport(projectShape(row, dequantise(row.shape)).concat(observations), 0, width, height);
  drawWireframe(context, points, toPixel);
  observations.forEach((point, p) => {
    const [x, y] = toPixel(point), halfSize = 1.2 * markerRadius;
    if (Number.isNaN(x)) return drawRing(context, toPixel(points[p]), 2 * markerRadius, COLOURS.imputed);
    drawLine(context, [x, y], toPixel(points[p]), COLOURS.residual, halfSize / 3);
    drawLine(context, [x - halfSize, y - halfSize], [x + halfSize, y + halfSize], COLOURS.observed, halfSize / 3);
    drawLine(context, [x - halfSize, y + halfSize], [x + halfSize, y - halfSize], COLOURS.observed, halfSize / 3);
  });
}

function drawRotations(canvas, shape, row) {
  const { context, width, height } = resetCanvas(canvas);
  if (!row.truth) return drawLabel(context, "This row has no true rotation.", width / 2, height / 2);
  const truth = rotateShape(dequantise(row.truth), shape), predicted = rotateShape(dequantise(row.rotation), shape);
  const [left, right] = [0, width / 2].map((x) => fitViewport(truth.concat(predicted), x, width / 2, height));
  drawWireframe(context, truth, left);
  drawWireframe(context, truth, right, true);
  drawWireframe(context, predicted, right);
  drawLabel(context, "true", width / 4, 15);
  drawLabel(context, `predicted, ${row.error.toFixed(1)}° off`, 3 * width / 4, 15);
}

const getViewpointPixel = (canvas, { azimuth, elevation }) => [
  34 + (canvas.clientWidth - 50) * azimuth / 360,
  10 + (canvas.clientHeight - 32) * (90 - elevation) / 180,
];

// The scatter plot of a group is rendered once and cached as image data.
let cachedMap = {};

function drawViewpoints(canvas, row) {
  const { context, height } = resetCanvas(canvas);
  const toMapPixel = (azimuth, elevation) => getViewpointPixel(canvas, { azimuth, elevation });
  const key = [row.group, canvas.width, canvas.height].join();
  if (canvas.width === 0) return;
  if (cachedMap.key !== key) {
    for (let azimuth = 0; azimuth <= 360; azimuth += 45) {
      drawLine(context, toMapPixel(azimuth, -90), toMapPixel(azimuth, 90), COLOURS.grid, 1);
      drawLabel(context, azimuth, toMapPixel(azimuth, 0)[0], height - 7);
    }
    for (let elevation = -90; elevation <= 90; elevation += 30) {
      drawLine(context, toMapPixel(0, elevation), toMapPixel(360, elevation), COLOURS.grid, 1);
      drawLabel(context, elevation, 28, toMapPixel(0, elevation)[1] + 4, "right");
    }
    const rows = scene.rows.filter((other) => other.group === row.group);
    context.globalAlpha = Math.max(0.1, Math.min(0.6, 20 / Math.sqrt(rows.length)));
    for (const other of rows) drawDisc(context, getViewpointPixel(canvas, other), rows.length > 2000 ? 1.3 : 2.2, COLOURS.left);
    context.globalAlpha = 1;
    cachedMap = { key, pixels: context.getImageData(0, 0, canvas.width, canvas.height) };
  }
  context.putImageData(cachedMap.pixels, 0, 0);
  drawRing(context, getViewpointPixel(canvas, row), 6, COLOURS.residual);
}

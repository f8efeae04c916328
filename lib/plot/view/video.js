// Individuals and their frames: selection, the status strip and the drawing of one frame.

const MAX_EXTENT_SAMPLE_COUNT = 500, EXTENT_QUANTILE = 0.98;

const isRowOk = (row) => !row.isEmpty && ["", "ok"].includes(row.status.toLowerCase());

// For each individual, its rows in frame order. A frame without a shape has every point missing.
const individualRows = scene.individuals.map(() => []);
{
  const emptyMembers = { isEmpty: true, shape: Array(3 * pointCount).fill(null), rotation: [1, 0, 0, 0, 1, 0, 0, 0, 1].map((value) => value * scene.steps) };
  for (const row of scene.rows.concat(scene.emptyFrames.map((frame) => ({ ...frame, ...emptyMembers })))) individualRows[row.individual]?.push(row);
  for (const rows of individualRows) rows.sort((a, b) => (a.frame ?? Number.MAX_VALUE) - (b.frame ?? Number.MAX_VALUE));
}

// Returns two corners of a box that holds nearly every frame's image, so that playback keeps one zoom.
function computeVideoBounds(rows) {
  const stride = Math.ceil(rows.length / MAX_EXTENT_SAMPLE_COUNT);
  const images = rows.filter((row) => !row.isEmpty).filter((_, i) => i % stride === 0).map((row) => projectShape(row, dequantise(row.shape)));
  return [-1, 1].map((sign) => [0, 1].map((axis) => {
    const extents = Float64Array.from(images, (points) => points.reduce((extent, point) => Math.max(extent, sign * point[axis] || 0), 0)).sort();
    return sign * extents[Math.floor(EXTENT_QUANTILE * extents.length)];
  }));
}

// Draws the input keypoints as a skeleton over the reprojection, or the reprojection alone.
function drawVideoFrame(canvas, shape, row, bounds) {
  const { context, width, height } = resetCanvas(canvas);
  if (row.isEmpty) return drawLabel(context, "This frame has no shape.", width / 2, height / 2);
  const points = projectShape(row, shape), observations = getObservations(row), toPixel = fitViewport(bounds, 0, width, height);
  drawWireframe(context, points, toPixel, observations.length > 0);
  observations.forEach((point, p) => {
    if (Number.isNaN(point[0])) drawRing(context, toPixel(points[p]), 2 * markerRadius, COLOURS.imputed);
    else drawLine(context, toPixel(point), toPixel(points[p]), COLOURS.residual, 0.4 * markerRadius);
  });
  if (observations.length) drawWireframe(context, observations, toPixel);
}

// Marks each row that is not ok at its position on the slider.
function drawStatusStrip(canvas, rows) {
  const { context, width, height } = resetCanvas(canvas);
  const step = width / Math.max(1, rows.length - 1), markWidth = Math.max(2, step);
  context.fillStyle = COLOURS.notOk;
  rows.forEach((row, i) => isRowOk(row) || context.fillRect(i * step - markWidth / 2, 0, markWidth, height));
}

// Appended to a page from shape-view. It uses the controls as a reader would, and leaves one line
// for each check, and then "done", in place of the page.
{
  const lines = [];
  const check = (name, passed) => lines.push(`${passed ? "ok" : "FAILED"} ${name}`);
  const findElement = (selector) => document.querySelector(selector);
  const captureCanvas = (id) => findElement(`#${id}`).toDataURL();
  const getRowDetails = () => findElement("#row-details").textContent;
  const setInputValue = (input, value, type = "input") => {
    input.value = value;
    input.dispatchEvent(new Event(type));
  };
  const checkCanvasChanges = (name, id, action) => {
    const before = captureCanvas(id);
    action();
    check(name, captureCanvas(id) !== before);
  };
  const dispatchPointer = (type, clientX, clientY) => findElement("#shape").dispatchEvent(new PointerEvent(type, { clientX, clientY }));

  const initialImage = captureCanvas("shape");
  checkCanvasChanges("a mode deforms the shape", "shape", () => setInputValue(findElement("#modes input"), 3.9));
  findElement("#reset-shape").click();
  check("reset restores the row's shape", captureCanvas("shape") === initialImage);
  findElement("#mean").click();
  check("the mean has no deformation", [...document.querySelectorAll("#modes input")].every((input) => input.value === "0"));
  checkCanvasChanges("dragging rotates the shape", "shape", () => [["pointerdown", 0], ["pointermove", 60], ["pointerup", 60]].forEach(([type, x]) => dispatchPointer(type, x, 0)));
  checkCanvasChanges("the wheel zooms", "shape", () => findElement("#shape").dispatchEvent(new WheelEvent("wheel", { deltaY: -1 })));
  checkCanvasChanges("names appear", "shape", () => findElement("#names").click());
  checkCanvasChanges("the arrow key steps", "image", () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true })));
  check("to the second row", getRowDetails().startsWith("2 of "));
  checkCanvasChanges("the slider moves the camera's mark", "viewpoints", () => setInputValue(findElement("#row-index"), findElement("#row-index").max));
  lines.push(`last: ${getRowDetails()}`);
  setInputValue(findElement("#find"), "7");
  check("an id is found", getRowDetails().includes("· id 7 ·"));
  setInputValue(findElement("#order"), "worst", "change");
  lines.push(`worst: ${getRowDetails()}`, `title: ${document.title}`);

  // The page's own reprojection, for the shape's size.
  const row = scene.rows[0], observations = dequantise(row.observations), reprojections = projectShape(row, dequantise(row.shape));
  check("keypoints match their reprojections", reprojections.every(([x, y], p) => !(Math.hypot(x - observations[2 * p], y - observations[2 * p + 1]) > 0.1)));
  check("no text became markup", !findElement("img, b") && window.ran === undefined);
  document.documentElement.textContent = ["", ...lines, "done", ""].join("\n");
}

// Appended to the page of two videos of 40 frames in shape-view.bats. Frames 9 to 11 of the first
// are too-few, and frame 20 is uncertain. Leaves one line for each check, and then "done".
{
  const lines = [];
  const check = (name, passed) => lines.push(`${passed ? "ok" : "FAILED"} ${name}`);
  const getDetails = () => getElement("row-details").textContent;
  const setValue = (id, value, type) => Object.assign(getElement(id), { value }).dispatchEvent(new Event(type));
  const getStripAlpha = (frame) => {
    const canvas = getElement("statuses");
    return canvas.getContext("2d").getImageData(canvas.width * frame / 39, 2, 1, 1).data[3];
  };
  const getMaxResidual = (row) => Math.max(...projectShape(row, dequantise(row.shape)).map(([x, y], p) => Math.hypot(x - getObservations(row)[p][0], y - getObservations(row)[p][1])));

  setValue("individual", 0, "change");
  check("individuals are listed", [...getElement("individual").options].map((option) => option.text).join("|") === "sequence 1 (40 frames, 4 not ok)|sequence 2 (40 frames)|all rows");
  check("frames are sorted", state.rows.every((row, i) => row.frame === i));
  check("keypoints match their reprojections", scene.rows.every((row) => getMaxResidual(row) < 0.002));
  check("an ok frame is not marked", getElement("status").hidden && getStripAlpha(5) === 0);
  setValue("row-index", 10, "input");
  check("a frame without a shape is marked", getElement("status").textContent === "too-few" && getStripAlpha(10) > 0);
  setValue("row-index", 20, "input");
  check("an uncertain frame is marked", !getElement("status").hidden && getElement("status").textContent === "uncertain" && getStripAlpha(20) > 0);
  setValue("find", "45", "input");
  check("finding an id selects its individual", getDetails().startsWith("5 of 40 · id 45 · frame 4") && getElement("statuses").hidden);
  getElement("play").click();
  setTimeout(() => {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true }));
    const pausedIndex = state.rowIndex;
    check("playing advances the frames", pausedIndex > 4);
    setTimeout(() => {
      check("the space key pauses", state.rowIndex === pausedIndex && getElement("play").textContent === "Play");
      document.documentElement.textContent = ["", ...lines, "done", ""].join("\n");
    }, 300);
  }, 300);
}

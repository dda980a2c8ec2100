// Drives the page with simulated user input, and writes the failures to an output element.
{
  const failures = [];
  addEventListener("error", (event) => failures.push(event.message));
  const expect = (message, isTrue) => isTrue || failures.push(message);
  const findElement = (selector) => document.querySelector(`.scenario:not([hidden]) ${selector}`);
  const assertPanelContains = (...texts) => {
    for (const text of texts) expect(`expected "${text}" in the panel, got ${findElement(".panel").textContent}`, findElement(".panel").textContent.includes(text));
  };
  const openFragment = (id) => {
    history.replaceState(null, "", `#${id}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
  };
  const pressKeys = (...keys) => keys.forEach((key) => findElement("canvas").dispatchEvent(new KeyboardEvent("keydown", { key })));
  const captureCanvas = () => findElement("canvas").toDataURL();
  // findPixels lists the canvas pixels that have one of the style sheet's colours.
  const findPixels = (name) => {
    const canvas = findElement("canvas"), points = [];
    canvas.style.color = `var(--${name})`;
    const expectedColor = getComputedStyle(canvas).color.match(/\d+/g).map(Number);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    for (let i = 0; i < data.length; i += 4) {
      if (data[i + 3] === 255 && expectedColor.every((part, k) => data[i + k] === part)) points.push([(i / 4) % canvas.width, Math.floor(i / 4 / canvas.width)]);
    }
    return points;
  };
  const movePointer = ([x, y]) => {
    const { left, top } = findElement("canvas").getBoundingClientRect();
    findElement("canvas").dispatchEvent(new PointerEvent("pointermove", { clientX: left + x, clientY: top + y }));
  };

  const checks = {
    "the first failure is shown first"() {
      assertPanelContains("maxTemperature: expected 26.0, got 27.0");
      expect("no mismatch is drawn", findPixels("mismatch").length > 0);
      pressKeys("n");
      assertPanelContains("9:02:05", "was expected here");
      findElement(".failures button").click();
      assertPanelContains("got 27.0");
      expect("the canvas does not have keyboard focus", document.activeElement === findElement("canvas"));
    },
    "hovering over an output highlights its inputs"() {
      openFragment("s1");
      expect("a highlight or a mismatch is drawn before any input", findPixels("highlight").length + findPixels("mismatch").length === 0);
      movePointer(findPixels("emitted")[0]);
      assertPanelContains("OverallTemperatureStream emits [23.6, 27.0, 5]", "From 5 rows of TemperatureStream");
      expect("no mark is highlighted", findPixels("highlight").length > 0);
      movePointer([0, 0]);
      assertPanelContains("6 rows sent, 6 emitted");
    },
    "the keyboard reaches every row"() {
      pressKeys("ArrowRight", "End", "ArrowLeft");
      assertPanelContains("9:00:55", "Leads to 1 row of OverallTemperatureStream", "1 row dropped upstream of SensorIdTemperatureStream");
      pressKeys("ArrowDown", "ArrowDown", "Home", "ArrowRight", "ArrowRight");
      assertPanelContains("19.0 > 20.0 is false");
      pressKeys("ArrowRight");
      assertPanelContains("From 2 rows", "9:00:35", "9:00:40");
      const fragment = location.hash.slice(1), initialImage = captureCanvas();
      pressKeys("+");
      expect("+ does not zoom", captureCanvas() !== initialImage);
      pressKeys("0");
      expect("0 does not fit", captureCanvas() === initialImage);
      pressKeys("Escape");
      openFragment(fragment);
      assertPanelContains("emits ['1002', 26.5, 27.0]");
    },
    "light and dark differ"() {
      const captureAppearance = () => [captureCanvas(), getComputedStyle(document.body).backgroundColor], before = captureAppearance();
      document.getElementById("theme").click();
      expect("the theme does not change", captureAppearance().every((part, i) => part !== before[i]));
    },
    "markup in user input is escaped"() {
      openFragment("s3");
      assertPanelContains("\x3c/script>\x3c!--\x3cscript><img src=x>", "</dt><img>");
      expect("user input was parsed as markup", !document.querySelector("img, .description b") && !window.attacked);
      expect("the name is missing", findElement("h1").textContent.startsWith("</title>\x3c/script><img"));
    },
    "ten thousand events"() {
      openFragment("s4");
      pressKeys("ArrowRight", "ArrowDown", "End");
      assertPanelContains("From 3,600 rows of S", "6400000", "9999000");
      pressKeys("ArrowUp", "Home", "PageDown");
      assertPanelContains("Leads to 3,600 rows of O");
    },
    "faults, errors and the filter"() {
      openFragment("s5");
      expect("the fault is not drawn", findPixels("mismatch").length > 0 && findElement(".failures").textContent.includes("str:upper argument s: expected non-null, got null"));
      openFragment("s6");
      expect("the error is not shown", findElement(".problem").textContent === "no such file");
      Object.assign(document.getElementById("filter"), { value: "FAILED" }).dispatchEvent(new Event("input"));
      expect("the filter is wrong", document.querySelectorAll("nav li:not([hidden])").length === 3);
    },
  };
  for (const [name, check] of Object.entries(checks)) {
    try {
      check();
    } catch (error) {
      failures.push(`${name}: ${error.stack}`);
    }
  }
  document.body.replaceChildren(Object.assign(document.createElement("output"), { textContent: failures.join("\n") || "passed" }));
}

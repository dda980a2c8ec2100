// Timeline connects one scenario's plot, panel and failure list, and handles pointer and keyboard input.
class Timeline {
  constructor(section, data) {
    this.section = section;
    this.chart = indexChart(JSON.parse(data.textContent));
    this.lineage = new Lineage(this.chart.origins, this.chart.aggregations);
    data.after(document.getElementById("timeline").content.cloneNode(true));
    this.canvas = section.querySelector("canvas");
    this.panel = section.querySelector(".panel");
    this.failures = [...section.querySelectorAll(".failures button")];
    this.plot = new Plot(this.canvas, this.chart);
    this.renderLaneNames();
    this.addEventListeners();
    this.selectedMark = this.chart.mismatchMarks[0] ?? null;
    this.highlightMark(this.selectedMark);
    new ResizeObserver(() => this.drawChart()).observe(this.canvas);
  }

  renderLaneNames() {
    const list = this.section.querySelector(".lanes");
    list.style.paddingTop = `${AXIS_HEIGHT}px`;
    for (const lane of this.chart.lanes) {
      const words = lane.isWindow ? [lane.name] : lane.name.split(/(?<=[a-z_])(?=[A-Z])/).flatMap((word) => [word, createElement("wbr")]);
      const item = createElement("li", lane.isWindow ? "window" : "", createElement("b", "", ...words), createElement("small", "", lane.role));
      item.style.height = `${lane.height}px`;
      item.title = lane.isWindow ? lane.name : `${lane.name} (${lane.attributes.join(", ")})`;
      list.append(item);
    }
  }

  addEventListeners() {
    const { canvas, plot } = this;
    const getCanvasPoint = (event) => [event.clientX - canvas.getBoundingClientRect().left, event.clientY - canvas.getBoundingClientRect().top];
    let drag = null;
    canvas.onpointerdown = (event) => { drag = { x: event.clientX, from: plot.from, to: plot.to, moved: false }; };
    canvas.onpointermove = (event) => {
      if (drag && event.buttons && (drag.moved ||= Math.abs(event.clientX - drag.x) > 3)) {
        canvas.setPointerCapture(event.pointerId);
        const shift = ((drag.x - event.clientX) / plot.width) * (drag.to - drag.from);
        plot.setViewport(drag.from + shift, drag.to + shift);
        return this.drawChart();
      }
      const mark = plot.findMarkAt(...getCanvasPoint(event));
      canvas.style.cursor = mark ? "pointer" : "";
      this.highlightMark(mark ?? this.selectedMark);
    };
    canvas.onpointerleave = () => this.highlightMark(this.selectedMark);
    canvas.onclick = (event) => drag?.moved || this.selectMark(plot.findMarkAt(...getCanvasPoint(event)));
    canvas.ondblclick = (event) => this.zoomBy(1 / 3, plot.getInstantAt(getCanvasPoint(event)[0]));
    canvas.addEventListener("wheel", (event) => this.handleWheel(event, plot.getInstantAt(getCanvasPoint(event)[0])), { passive: false });
    canvas.onkeydown = (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.handleKey(event.key)) event.preventDefault();
    };
    for (const button of this.section.querySelectorAll("[data-key]")) button.onclick = () => this.handleKey(button.dataset.key);
    for (const mark of this.chart.mismatchMarks.toReversed()) {
      if (mark.failure > 0) Object.assign(this.failures[mark.failure - 1], { disabled: false, onclick: () => this.selectAndFocus(mark) });
    }
  }

  // handleWheel zooms or pans. An unmodified vertical wheel event scrolls the page.
  handleWheel(event, center) {
    const { plot } = this;
    if (event.ctrlKey || event.metaKey) {
      plot.zoomBy(Math.exp(Math.min(Math.max(event.deltaY, -40), 40) / 100), center);
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      const shift = (event.deltaX / plot.width) * (plot.to - plot.from);
      plot.setViewport(plot.from + shift, plot.to + shift);
    } else {
      return;
    }
    event.preventDefault();
    this.drawChart();
  }

  // handleKey reports whether the key has a binding.
  handleKey(key) {
    const { selectedMark, chart, plot } = this;
    const lane = selectedMark ? chart.lanes[selectedMark.lane].marks : chart.lanes.find((lane) => lane.marks.length)?.marks ?? [];
    const moveSelection = (steps) => this.selectMark(lane[selectedMark ? Math.min(Math.max(selectedMark.indexInLane + steps, 0), lane.length - 1) : 0] ?? null);
    const center = selectedMark && selectedMark.at > plot.from && selectedMark.at < plot.to ? selectedMark.at : (plot.from + plot.to) / 2;
    const getAdjacentMismatch = (step) => chart.mismatchMarks.at((Math.max(chart.mismatchMarks.indexOf(selectedMark), step < 0 ? 0 : -1) + step) % chart.mismatchMarks.length);
    const action = {
      ArrowRight: () => moveSelection(1), ArrowLeft: () => moveSelection(-1),
      PageDown: () => moveSelection(100), PageUp: () => moveSelection(-100),
      End: () => this.selectMark(lane.at(-1) ?? null), Home: () => moveSelection(-Infinity),
      ArrowDown: () => (selectedMark ? this.changeLane(1) : moveSelection(0)), ArrowUp: () => (selectedMark ? this.changeLane(-1) : moveSelection(0)),
      "+": () => this.zoomBy(1 / 2, center), "=": () => this.zoomBy(1 / 2, center), "-": () => this.zoomBy(2, center), 0: () => this.zoomBy(1e15, center),
      n: () => this.selectMark(getAdjacentMismatch(1) ?? selectedMark), p: () => this.selectMark(getAdjacentMismatch(-1) ?? selectedMark),
      Escape: () => this.selectMark(null),
    }[key.length === 1 ? key.toLowerCase() : key];
    action?.();
    return action !== undefined;
  }

  // changeLane selects the nearest mark in time on the next lane that has marks.
  changeLane(step) {
    const { at } = this.selectedMark;
    for (let i = this.selectedMark.lane + step; this.chart.lanes[i]; i += step) {
      const { marks } = this.chart.lanes[i], index = findFirstIndex(marks, at), before = marks[index - 1], after = marks[index];
      if (marks.length) return this.selectMark(!after || (before && at - before.at < after.at - at) ? before : after);
    }
  }

  zoomBy(factor, center) {
    this.plot.zoomBy(factor, center);
    this.drawChart();
  }

  // selectAndFocus selects a mark from outside the plot, and moves keyboard focus to the canvas.
  selectAndFocus(mark) {
    this.selectMark(mark);
    this.canvas.focus({ preventScroll: true });
  }

  // selectMark shows a mark in the panel, stores it in the URL fragment, and scrolls it into view.
  selectMark(mark) {
    const { plot } = this, half = (plot.to - plot.from) / 2;
    this.selectedMark = mark;
    if (mark && (mark.at < plot.from || mark.at > plot.to)) plot.setViewport(mark.at - half, mark.at + half);
    if (mark === this.highlightedMark) this.drawChart();
    this.highlightMark(mark);
    if (mark) this.section.querySelector(".lanes").children[mark.lane].scrollIntoView({ block: "nearest" });
    history.replaceState(null, "", `#${this.section.id}${mark ? `-${mark.index}` : ""}`);
  }

  // highlightMark highlights a mark with its inputs and results, and describes it in the panel.
  highlightMark(mark) {
    if (mark === this.highlightedMark) return;
    this.highlightedMark = mark;
    const ancestors = this.lineage.findAncestors(mark?.event ?? 0), descendants = this.lineage.findDescendants(mark?.kind === "dropped" ? 0 : mark?.event ?? 0);
    const others = this.chart.marks.filter((other) => other !== mark && other.event);
    // Two marks share an event ID if one is the row and the other is its later drop or insertion.
    const inputs = others.filter((other) => ancestors[other.event] && other.kind !== "dropped" && (other.event !== mark.event || other.index < mark.index));
    const results = others.filter((other) => descendants[other.event] && other.index > mark.index);
    this.related = new Set([...inputs, ...results]);
    const button = this.failures[mark?.failure - 1];
    for (const failureButton of this.failures) failureButton.ariaCurrent = failureButton === button ? "true" : null;
    const failure = button?.firstChild.textContent ?? (mark?.failure && "This row is one of the mismatches that are not listed.");
    this.panel.replaceChildren(...(mark ? describeMark(this.chart, mark, { inputs, results, failure, selectMark: (other) => this.selectAndFocus(other) }) : describeChart(this.chart)));
    this.drawChart();
  }

  drawChart() {
    if (!this.section.hidden) this.plot.drawChart(this.highlightedMark, this.related);
  }
}

// indexChart assigns each lane its marks and intervals, in time order.
function indexChart(chart) {
  for (const lane of chart.lanes) Object.assign(lane, { marks: [], intervals: [] });
  chart.marks.forEach((mark, index) => chart.lanes[mark.lane].marks.push(Object.assign(mark, { index })));
  chart.intervals.forEach((interval, index) => chart.lanes[interval.lane].intervals.push(Object.assign(interval, { index })));
  for (const lane of chart.lanes) {
    lane.marks.sort((a, b) => a.at - b.at).forEach((mark, index) => { mark.indexInLane = index; });
    lane.intervals.sort((a, b) => a.from - b.from);
  }
  chart.mismatchMarks = chart.marks.filter((mark) => mark.failure).sort((a, b) => a.at - b.at || a.failure - b.failure);
  return chart;
}

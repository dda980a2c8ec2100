// Plot draws lanes, intervals and marks on a canvas, and hit-tests the marks.

const AXIS_HEIGHT = 28, ROW_HEIGHT = 20, LANE_PADDING = 10;
const MAX_LINKS = 40;

class Plot {
  constructor(canvas, chart) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.chart = chart;
    let first = chart.faultAt ?? Infinity, last = chart.faultAt ?? -Infinity;
    for (const item of [...chart.marks, ...chart.intervals]) {
      first = Math.min(first, item.at ?? item.from);
      last = Math.max(last, item.at ?? item.to);
    }
    if (first > last) first = last = 0;
    const span = Math.max(last - first, 4);
    this.fullRange = { from: first - span * 0.04, to: last + span * 0.08 + (span - (last - first)) };
    this.setViewport(this.fullRange.from, this.fullRange.to);
    this.layoutLanes();
  }

  layoutLanes() {
    const { canvas, chart } = this;
    this.height = AXIS_HEIGHT;
    this.prepareCanvas();
    for (const lane of chart.lanes) {
      lane.rows = lane.isWindow ? packIntervals(lane.intervals) : computeRowCount(lane.marks, this);
      lane.top = this.height;
      lane.height = Math.max(lane.rows * ROW_HEIGHT + 2 * LANE_PADDING, lane.isWindow ? 44 : 56);
      this.height += lane.height;
    }
    canvas.style.height = `${this.height}px`;
  }

  // setViewport sets the visible time range, clamped to the full range.
  setViewport(from, to) {
    const span = Math.min(Math.max(to - from, 4), this.fullRange.to - this.fullRange.from);
    this.from = Math.min(Math.max(from, this.fullRange.from), this.fullRange.to - span);
    this.to = this.from + span;
  }

  zoomBy(factor, center) {
    factor = Math.max(factor, 4 / (this.to - this.from));
    this.setViewport(center - (center - this.from) * factor, center + (this.to - center) * factor);
  }

  getX(at) { return ((at - this.from) / (this.to - this.from)) * this.width; }

  getInstantAt(x) { return this.from + (x / this.width) * (this.to - this.from); }

  // findMarkAt returns the mark whose shape or label is at a point, or null.
  findMarkAt(x, y) {
    const getDistance = (mark) => Math.hypot(Math.max(mark.left - x, 0, x - mark.right), mark.y - y) + Math.abs(mark.x - x) / 1000 - (mark.failure ? 0.5 : 0);
    const lane = this.chart.lanes.find((lane) => y >= lane.top && y < lane.top + lane.height);
    let nearest = null;
    for (const mark of lane?.visibleMarks ?? []) {
      if (getDistance(mark) < (nearest ? getDistance(nearest) : 14)) nearest = mark;
    }
    return nearest;
  }

  // drawChart draws the chart. If `focus` is set, it highlights that mark and the `related` marks.
  drawChart(focus, related) {
    this.prepareCanvas();
    this.drawGrid();
    for (const lane of this.chart.lanes) {
      this.drawIntervals(lane, new Set(focus?.intervals));
      this.positionMarks(lane);
    }
    if (focus) this.drawLinks(focus, related);
    for (const lane of this.chart.lanes) this.drawMarks(lane, focus, related);
    this.context.globalAlpha = 1;
  }

  prepareCanvas() {
    const { canvas, context } = this, scale = Math.min(devicePixelRatio, 2);
    this.width = Math.max(canvas.clientWidth, 1);
    canvas.width = Math.round(this.width * scale);
    canvas.height = Math.round(this.height * scale);
    context.scale(scale, scale);
    // A canvas cannot resolve light-dark(), so each colour is read from the element's computed style.
    this.colors = {};
    for (const name of ["card", "line", "text", "muted", "sent", "emitted", "interval", "mismatch", "highlight"]) {
      canvas.style.color = `var(--${name})`;
      this.colors[name] = getComputedStyle(canvas).color;
    }
    context.font = `11px ${getComputedStyle(canvas).getPropertyValue("--mono")}`;
    context.textBaseline = "middle";
  }

  drawGrid() {
    const { context, colors } = this;
    for (const { at, label } of listTicks(this.from, this.to, this.width, this.chart.notation)) {
      const x = Math.round(this.getX(at)), half = context.measureText(label).width / 2;
      this.fillRectangle(colors.line, 0.6, x, AXIS_HEIGHT - 5, 1, this.height);
      if (x > half && x + half < this.width) this.drawText(colors.muted, 1, label, x - half, AXIS_HEIGHT / 2);
    }
    for (const lane of this.chart.lanes) this.fillRectangle(colors.line, 1, 0, lane.top, this.width, 1);
    for (const x of new Set(this.chart.mismatchMarks.map((mark) => Math.round(this.getX(mark.at))))) {
      this.fillRectangle(colors.mismatch, 0.12, x - 2, AXIS_HEIGHT, 5, this.height);
    }
    if (this.chart.faultAt !== undefined) {
      const x = this.getX(this.chart.faultAt);
      this.fillRectangle(colors.mismatch, 1, x - 1, 4, 2, this.height);
      this.fillRectangle(colors.mismatch, 1, x - 22, 4, 44, 19);
      this.drawText(colors.card, 1, "fault", x - context.measureText("fault").width / 2, AXIS_HEIGHT / 2);
    }
  }

  drawIntervals(lane, highlight) {
    const { context, colors } = this, drawnTo = [];
    for (const interval of lane.intervals) {
      const left = Math.max(this.getX(interval.from), -8) + 1, right = interval.open ? this.width + 8 : Math.min(this.getX(interval.to), this.width + 8) - 1;
      const width = Math.max(right - left, 2), y = lane.top + LANE_PADDING + 2 + interval.row * ROW_HEIGHT, isHighlighted = highlight.has(interval.index);
      if (left > this.width || left + width < 0 || (!isHighlighted && left + width < drawnTo[interval.row] + 2)) continue;
      drawnTo[interval.row] = left + width;
      context.fillStyle = context.strokeStyle = isHighlighted ? colors.highlight : colors.interval;
      context.beginPath();
      context.roundRect(left, y + 1.5, width, ROW_HEIGHT - 2, 4);
      context.globalAlpha = isHighlighted ? 0.2 : 0.12;
      context.fill();
      context.globalAlpha = isHighlighted ? 1 : 0.55;
      context.setLineDash(interval.open ? [4, 3] : []);
      context.stroke();
      context.setLineDash([]);
      const label = [interval.label, interval.open && "still open"].filter(Boolean).join(", ");
      if (width > 30 && context.measureText(label).width + 12 < width) this.drawText(context.fillStyle, 1, label, Math.max(left, 0) + 6, y + 11);
    }
  }

  // positionMarks positions the visible marks, with labels only if all labels fit.
  positionMarks(lane) {
    const margin = (this.to - this.from) * 0.01;
    lane.visibleMarks = lane.marks.slice(findFirstIndex(lane.marks, this.from - margin), findFirstIndex(lane.marks, this.to + margin));
    lane.isLabelled = assignLabels(lane.visibleMarks, lane.rows, this) !== undefined;
    let instants = 0;
    for (const mark of lane.visibleMarks) {
      mark.x = this.getX(mark.at);
      if (!lane.isLabelled) {
        mark.left = mark.right = mark.x;
        mark.row = Math.min(mark.depth, lane.rows - 1);
      }
      mark.y = lane.top + LANE_PADDING + (mark.row + 0.5) * ROW_HEIGHT;
      if (mark.depth === 0) instants++;
    }
    lane.isDense = instants > this.width / 7;
  }

  drawLinks(focus, related) {
    const { context } = this;
    if (related.size > MAX_LINKS) return;
    const getPoint = (mark) => {
      const lane = this.chart.lanes[mark.lane], x = Math.min(Math.max(this.getX(mark.at), -2000), this.width + 2000);
      return [x, x < 0 || x > this.width ? lane.top + lane.height / 2 : mark.y];
    };
    const [x, y] = getPoint(focus);
    context.beginPath();
    for (const mark of related) {
      const [otherX, otherY] = getPoint(mark), bend = (y + otherY) / 2;
      context.moveTo(x, y);
      context.bezierCurveTo(x, bend, otherX, bend, otherX, otherY);
    }
    Object.assign(context, { strokeStyle: this.colors.highlight, globalAlpha: 0.75, lineWidth: 1.25 });
    context.stroke();
  }

  // drawMarks draws the higher layers last, and at most one mark per layer, row and 2-pixel column.
  drawMarks(lane, focus, related) {
    const getLayer = (mark) => (mark === focus ? 3 : mark.failure ? 2 : related.has(mark) ? 1 : 0);
    for (let layer = 0; layer <= 3; layer++) {
      const drawnAt = [];
      for (const mark of lane.visibleMarks) {
        const column = Math.floor(mark.x / 2);
        if (drawnAt[mark.row] === column || getLayer(mark) !== layer) continue;
        drawnAt[mark.row] = column;
        const alpha = focus && layer === 0 ? (lane.isLabelled ? 0.7 : 0.4) : 1;
        if (lane.isDense && layer < 2) this.drawCompactMark(mark, alpha, layer === 1);
        else this.drawMark(mark, alpha, mark === focus ? "text" : related.has(mark) ? "highlight" : null);
        if (lane.isLabelled) this.drawLabel(mark, alpha);
      }
    }
    for (const { stackSize, timeToNextInstant, at, x, y } of lane.visibleMarks) {
      if (stackSize > lane.rows && this.getX(at + timeToNextInstant) - x > 50) this.drawText(this.colors.muted, 1, `+${stackSize - lane.rows}`, x + 11, y);
    }
  }

  // drawCompactMark draws a thin bar, for a lane that is too dense for mark shapes.
  drawCompactMark({ x, y, kind }, alpha, isHighlighted) {
    const height = kind === "dropped" ? 6 : 14;
    this.fillRectangle(isHighlighted ? this.colors.highlight : this.colors[kind] ?? this.colors.muted, alpha, 2 * Math.floor(x / 2), y - height / 2, 2, height);
  }

  drawMark({ x, y, kind, failure }, alpha, halo) {
    const { context, colors } = this;
    const buildPath = (radius) => {
      context.beginPath();
      if (kind === "sent" || kind === "dropped") return context.arc(x, y, radius - 1, 0, 2 * Math.PI);
      for (const [dx, dy] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) context.lineTo(x + dx * radius, y + dy * radius);
      context.closePath();
    };
    const drawOutline = (radius, color) => {
      buildPath(radius);
      Object.assign(context, { strokeStyle: color, fillStyle: colors.card, globalAlpha: alpha, lineWidth: 1.5 });
      context.fill();
      context.stroke();
    };
    if (halo || failure) drawOutline(9, colors[halo ?? "mismatch"]);
    const color = failure ? colors.mismatch : colors[kind] ?? colors.muted;
    if (kind === "dropped" || kind === "expected") {
      drawOutline(5, color);
      if (kind === "expected") return;
      context.beginPath();
      context.moveTo(x - 3, y + 3);
      context.lineTo(x + 3, y - 3);
      return context.stroke();
    }
    buildPath(5.5);
    Object.assign(context, { fillStyle: color, globalAlpha: alpha });
    context.fill();
  }

  drawLabel(mark, alpha) {
    const { context, colors } = this, text = mark.label, x = mark.left < mark.x ? mark.left : mark.x + LABEL_GAP;
    Object.assign(context, { strokeStyle: colors.card, lineWidth: 4, lineJoin: "round", globalAlpha: 1 });
    context.strokeText(text, x, mark.y + 0.5);
    this.drawText(mark.failure ? colors.mismatch : mark.kind === "dropped" ? colors.muted : colors.text, alpha, text, x, mark.y + 0.5);
  }

  fillRectangle(color, alpha, ...rectangle) {
    Object.assign(this.context, { fillStyle: color, globalAlpha: alpha });
    this.context.fillRect(...rectangle);
  }

  drawText(color, alpha, text, x, y) {
    Object.assign(this.context, { fillStyle: color, globalAlpha: alpha });
    this.context.fillText(text, x, y);
  }
}

// The positions of marks, labels and intervals within a lane.

const MAX_ROWS = 6, MAX_INTERVAL_ROWS = 4, MAX_LABELS = 200;
// Labels are truncated to the first of these lengths at which all visible labels fit.
const LABEL_LENGTHS = [44, 28, 16];
const LABEL_GAP = 13;

function formatRow(mark) { return `[${mark.values.join(", ")}]`; }

// assignLabels assigns each mark a label and the first row where it fits. It returns the label length, or undefined if none fits.
function assignLabels(marks, rows, plot) {
  const fitsLength = (length) => {
    const ends = Array(rows).fill(-Infinity);
    return marks.every((mark) => {
      const text = formatRow(mark);
      mark.label = (mark.kind === "expected" ? "missing " : "") + (text.length > length ? `${text.slice(0, length - 1)}…` : text);
      const x = plot.getX(mark.at), width = plot.context.measureText(mark.label).width + LABEL_GAP, flipped = x + width > plot.width - 2;
      Object.assign(mark, { left: flipped ? x - width : x, right: flipped ? x : x + width });
      mark.row = ends.findIndex((end) => end + LABEL_GAP < mark.left);
      ends[mark.row] = mark.right;
      return mark.row >= 0;
    });
  };
  return marks.length <= MAX_LABELS ? LABEL_LENGTHS.find(fitsLength) : undefined;
}

// computeRowCount returns the minimum number of rows that fit the untruncated labels, or else the number that stacked marks need.
function computeRowCount(marks, plot) {
  const stacked = stackMarks(marks);
  for (let rows = stacked; rows <= MAX_ROWS; rows++) {
    if (assignLabels(marks, rows, plot) === LABEL_LENGTHS[0]) return rows;
  }
  return assignLabels(marks, MAX_ROWS, plot) ? MAX_ROWS : Math.max(stacked, 3);
}

// findFirstIndex returns the index of the first mark at or after an instant.
function findFirstIndex(marks, at) {
  let low = 0, high = marks.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (marks[middle].at < at) low = middle + 1;
    else high = middle;
  }
  return low;
}

// stackMarks numbers the marks within each instant, and returns the number of rows that the lane needs.
// The last mark of an instant stores that instant's mark count, and the time to the next instant.
function stackMarks(marks) {
  let rows = 1;
  marks.forEach((mark, i) => {
    mark.depth = marks[i - 1]?.at === mark.at ? marks[i - 1].depth + 1 : 0;
    const next = marks[i + 1]?.at ?? Infinity;
    if (next > mark.at) Object.assign(mark, { stackSize: mark.depth + 1, timeToNextInstant: next - mark.at });
    rows = Math.max(rows, Math.min(mark.depth + 1, MAX_ROWS));
  });
  return rows;
}

// packIntervals assigns overlapping intervals, such as those of partitions, to separate rows, and returns the row count.
function packIntervals(intervals) {
  const ends = [-Infinity];
  for (const interval of intervals) {
    interval.row = ends.findIndex((end) => end <= interval.from);
    if (interval.row < 0) interval.row = Math.min(ends.length, MAX_INTERVAL_ROWS - 1);
    ends[interval.row] = Math.max(ends[interval.row] ?? -Infinity, interval.open ? Infinity : interval.to);
  }
  return ends.length;
}

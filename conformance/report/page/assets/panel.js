// The side panel, which describes one mark. User input is inserted only as text nodes.

const MAX_LIST_ITEMS = 8;

function createElement(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function formatCount(n, noun) { return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`; }

function describeChart(chart) {
  const count = (kind) => chart.marks.filter((mark) => mark.kind === kind).length;
  return [
    createElement("h2", "", `${formatCount(count("sent"), "row")} sent, ${count("emitted").toLocaleString("en")} emitted`),
    createElement("p", "", "Hover over a row to highlight its inputs and results, and to see why it was emitted or dropped. Click to select it."),
  ];
}

// describeMark returns the panel's content. `selectMark` is called when the user clicks a related mark.
function describeMark(chart, mark, { inputs, results, failure, selectMark }) {
  const lane = chart.lanes[mark.lane], [headline, ...details] = mark.textIndexes.map((index) => chart.texts[index]);
  const parts = [createElement("small", "", formatInstant(mark.at, chart.notation)), createElement("h2", "", headline)];
  if (failure) parts.push(createElement("p", "failure", failure));
  if (mark.kind !== "dropped") {
    parts.push(createElement("dl", "", ...mark.values.flatMap((value, i) => [createElement("dt", "", lane.attributes[i]), createElement("dd", "", value)])));
  }
  parts.push(...details.map((text) => createElement("p", "", text)));
  const addLists = (marks, formatTitle) => {
    for (const [index, onLane] of Map.groupBy(marks, (other) => other.lane)) {
      parts.push(createElement("h3", "", formatTitle(formatCount(onLane.length, "row"), chart.lanes[index].name)), listMarks(chart, onLane, selectMark));
    }
  };
  addLists(inputs, (rows, name) => `From ${rows} of ${name}`);
  addLists(results.filter((other) => other.kind !== "dropped"), (rows, name) => `Leads to ${rows} of ${name}`);
  addLists(results.filter((other) => other.kind === "dropped"), (rows, name) => `${rows} dropped upstream of ${name}`);
  return parts;
}

function listMarks(chart, marks, selectMark) {
  const item = (mark) => {
    const when = createElement("small", "", formatInstant(mark.at, chart.notation));
    const button = createElement("button", "", when, createElement("span", "", formatRow(mark)));
    button.onclick = () => selectMark(mark);
    return createElement("li", "", button);
  };
  if (marks.length <= MAX_LIST_ITEMS) return createElement("ol", "related", ...marks.map(item));
  const gap = createElement("li", "", createElement("small", "", `… ${(marks.length - MAX_LIST_ITEMS).toLocaleString("en")} more`));
  return createElement("ol", "related", ...marks.slice(0, MAX_LIST_ITEMS / 2).map(item), gap, ...marks.slice(-MAX_LIST_ITEMS / 2).map(item));
}

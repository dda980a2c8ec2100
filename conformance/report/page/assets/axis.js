// Instant formatting in the scenario's notation, and the ticks of the time axis.

const SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR;

function formatInstant(at, notation) {
  if (notation === "milliseconds") return String(at);
  const date = new Date(at).toISOString().replace(".000", "");
  if (notation === "date" || at < 0 || at >= DAY) return date;
  return date.slice(11, -1).replace(/^0/, "");
}

// getTickStep returns the smallest round step of at least `minStep` milliseconds.
function getTickStep(minStep, notation) {
  const roundUpDecimal = (n) => [1, 2, 5, 10].map((k) => k * 10 ** Math.floor(Math.log10(n))).find((step) => step >= n);
  if (notation === "milliseconds" || minStep <= 10 * SECOND) return roundUpDecimal(Math.max(1, minStep));
  const clockSteps = [15 * SECOND, 30 * SECOND, ...[1, 2, 5, 10, 15, 30].map((n) => n * MINUTE), ...[1, 2, 3, 6, 12].map((n) => n * HOUR)];
  return clockSteps.find((step) => step >= minStep) ?? roundUpDecimal(Math.max(1, minStep / DAY)) * DAY;
}

// listTicks labels round instants from `from` to `to`. A date is shown only where it changes.
function listTicks(from, to, width, notation) {
  const hasDates = notation === "date" || (notation === "time" && (from < -HOUR || to > DAY + HOUR));
  const labelWidth = hasDates || formatInstant(Math.round(to), notation).length > 12 ? 150 : 80;
  const step = getTickStep(((to - from) * labelWidth) / width, notation);
  const ticks = [];
  let shownDate;
  for (let at = Math.ceil(from / step) * step; at <= to; at += step) {
    let label = formatInstant(at, notation);
    if (hasDates) {
      const [date, time] = formatInstant(at, "date").slice(0, -1).split("T");
      label = step >= DAY ? date : date === shownDate ? time : `${date} ${time}`;
      if ((at - from) * width > (to - from) * labelWidth / 2) shownDate = date; // a label nearer the edge is not drawn
    } else if (label.includes("T")) {
      continue;
    }
    ticks.push({ at, label });
  }
  return ticks;
}

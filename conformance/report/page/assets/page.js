// startPage shows one scenario at a time: the one in the URL fragment, or else the first that did not pass.
function startPage() {
  const sections = [...document.querySelectorAll(".scenario")], links = [...document.querySelectorAll("nav a")];
  const timelines = new Map();
  const first = sections.find((section) => ["failed", "error"].includes(section.dataset.outcome)) ?? sections[0];
  let shown;

  function showCurrentSection() {
    const [id, markIndex] = location.hash.slice(1).split("-");
    shown = sections.find((section) => section.id === id) ?? first;
    sections.forEach((section, i) => {
      section.hidden = section !== shown;
      if (links[i]) links[i].ariaCurrent = section === shown ? "page" : null;
    });
    links[sections.indexOf(shown)]?.scrollIntoView({ block: "nearest" });
    scrollTo(0, 0);
    const data = shown?.querySelector("script");
    if (!data) return;
    if (!timelines.has(shown)) timelines.set(shown, new Timeline(shown, data));
    const timeline = timelines.get(shown), mark = timeline.chart.marks[parseInt(markIndex, 10)];
    if (mark) timeline.selectMark(mark);
  }

  const darkModeQuery = matchMedia("(prefers-color-scheme: dark)"), style = document.documentElement.style;
  darkModeQuery.onchange = () => timelines.get(shown)?.drawChart();
  document.getElementById("theme").onclick = () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : darkModeQuery.matches;
    style.colorScheme = isDark ? "light" : "dark";
    timelines.get(shown)?.drawChart();
  };
  document.getElementById("filter")?.addEventListener("input", ({ target }) => {
    for (const link of links) link.parentNode.hidden = !link.textContent.toLowerCase().includes(target.value.toLowerCase());
  });
  addEventListener("hashchange", showCurrentSection);
  showCurrentSection();
}

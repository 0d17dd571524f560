// Fills the page from the report: the counts, the list with its filters, and the chosen result.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const sources = new Sources(report.sources, report.margin);

/** Findings, gaps and stale suppressions all have this shape. */
function makeEntry(fields) {
  const entry = { notes: [], others: [], fixes: [], platforms: [], step: { part: "remark" }, ...fields };
  const places = [entry, ...entry.notes, ...entry.others];
  entry.files = new Set(places.map((place) => place.file).filter(Boolean));
  entry.words = [entry.rule, entry.function, ...places.flatMap((p) => [placeName(p), p.message])]
    .join(" ").toLowerCase();
  return entry;
}

const views = [
  {
    name: "Findings", any: "All rules",
    entries: report.findings.map((finding) => makeEntry({ ...finding, isFault: true })),
  },
  {
    name: "Gaps", any: "All kinds",
    entries: report.gaps.map((gap) =>
      makeEntry({ ...gap, rule: gap.kind, message: gap.reason, severity: "incomplete" })),
  },
  {
    name: "Stale", any: "All kinds", optional: true,
    entries: report.stale.map((note) => makeEntry({ ...note, rule: "stale", severity: "warning" })),
  },
].filter((each) => each.entries.length || !each.optional);

let view, shown, chosen;

function section(title, ...content) {
  return element("section", element("h3", title), content);
}

function describe(entry) {
  const steps = entry.isFault ? stepsOf(entry) : [];
  const advice = entry.notes.find((note) => note.step.part === "advice");
  const remedy = advice ? `${advice.message[0].toUpperCase()}${advice.message.slice(1)}.` : entry.remedy;
  const facts = [placeName(entry), entry.function && `in ${entry.function}`,
    entry.platforms.length && `on ${entry.platforms.join(", ")}`].filter(Boolean);
  return element("article",
    element("p.tags", element(`span.badge.${entry.severity}`, entry.severity), element("code", entry.rule)),
    element("h2", prose(entry.message)),
    element("p.facts", facts.map((fact) => element("span", fact))),
    entry.isFault && section("Timeline", element("div.scroller", new Timeline(steps).draw())),
    entry.files.size &&
      section("Source", sources.annotated([entry, ...entry.notes.filter((n) => n !== advice)], steps)),
    remedy && section(entry.isFault ? "Fix" : "What to do",
      element("p.remedy", remedy), entry.fixes.map((fix) => sources.diff(fix))),
    entry.others.length && section(`Same cause on ${counted(entry.others.length, "more line")}`,
      element("ul.others", entry.others.map((other) =>
        element("li", element("span.where", placeName(other)), element("span", prose(other.message)))))));
}

function choose(entry) {
  chosen?.option.setAttribute("aria-selected", false);
  chosen = entry;
  byId("list").setAttribute("aria-activedescendant", entry?.option.id ?? "");
  const absent = view.entries.length ? "Nothing matches these filters." : `No ${view.name.toLowerCase()} to list.`;
  byId("detail").replaceChildren(entry ? describe(entry) : element("p.empty", absent));
  byId("detail").scrollTop = 0;
  entry?.option.setAttribute("aria-selected", true);
  entry?.option.scrollIntoView({ block: "nearest" });
}

function makeOption(entry, id) {
  const option = element(`li.${entry.severity}`,
    element("p.title", prose(entry.message)),
    element("p.where", element("span", shortPlaceName(entry) || entry.rule),
      entry.others.length && element("span", `+${counted(entry.others.length, "line")}`)));
  option.id = id;
  option.title = printable(`${placeName(entry)} [${entry.rule}]`);
  option.setAttribute("role", "option");
  option.addEventListener("click", () => {
    choose(entry);
    history.replaceState(null, "", `#${id}`);
  });
  return option;
}

function applyFilters() {
  const [rule, file] = [byId("rule").value, byId("file").value];
  const words = byId("search").value.toLowerCase().split(/\s+/);
  shown = view.entries.filter((entry) => (!rule || entry.rule === rule) &&
    (!file || entry.files.has(file)) && words.every((word) => entry.words.includes(word)));
  byId("list").replaceChildren();
  for (const entry of shown)
    byId("list").append(entry.option);
  byId("shown").textContent = `${shown.length} of ${view.entries.length}`;
  choose(shown.includes(chosen) ? chosen : shown[0]);
}

/** Offers each of `values` once, with the number of times that it occurs. */
function fillFilter(select, any, values) {
  const counts = new Map();
  for (const value of values.sort())
    counts.set(value, (counts.get(value) ?? 0) + 1);
  select.replaceChildren(new Option(any, ""),
    ...[...counts].map(([value, count]) => new Option(`${printable(value)} (${count})`, value)));
}

function showView(wanted) {
  view = wanted;
  for (const each of views)
    each.button.setAttribute("aria-pressed", each === view);
  fillFilter(byId("rule"), view.any, view.entries.map((entry) => entry.rule));
  fillFilter(byId("file"), "All files", view.entries.flatMap((entry) => [...entry.files]));
  byId("search").value = "";
  applyFilters();
}

function showAccesses() {
  const counts = ["cleared", "reported", "undecided"].map(
    (fate) => [fate, report.counts[`accesses_${fate}`] ?? 0]);
  byId("accesses").hidden = counts.every(([, count]) => !count);
  for (const [fate, count] of counts) {
    const share = element(`span.${fate}`);
    share.style.flexGrow = count;
    share.hidden = !count;
    document.querySelector(".meter").append(share);
    document.querySelector(".legend").append(
      element(`li.${fate}`, element("strong", count.toLocaleString("en")), ` ${fate}`));
  }
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey)
    return;
  if (event.target.matches("input, select")) {
    if (event.key === "Enter" && event.target === byId("search"))
      byId("list").focus();
    return;
  }
  const moves = event.target === byId("list")
    ? { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }
    : { j: 1, k: -1 };
  if (event.key === "/")
    byId("search").focus();
  else if (event.key in moves)
    shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(chosen) + moves[event.key]))]?.option.click();
  else
    return;
  event.preventDefault();
}

function start() {
  byId("verdict").append(printable(report.verdict));
  byId("scope").append(printable(report.scope));
  document.title = `umguard: ${report.verdict}`;
  showAccesses();
  for (const each of views) {
    each.button = element("button", each.name, element("span", each.entries.length.toLocaleString("en")));
    each.button.addEventListener("click", () => showView(each));
    byId("views").append(each.button);
    each.entries.forEach((entry, index) => {
      entry.option = makeOption(entry, `${each.name.toLowerCase()}-${index + 1}`);
    });
  }
  for (const id of ["rule", "file", "search"])
    byId(id).addEventListener("input", applyFilters);
  document.addEventListener("keydown", onKey);

  // A link such as `report.html#findings-7` opens at that result.
  const isLinked = (entry) => location.hash === `#${entry.option.id}`;
  const first = views.find((each) => each.entries.some(isLinked)) ??
    views.find((each) => each.entries.length) ?? views[0];
  chosen = first.entries.find(isLinked);
  showView(first);
  byId("list").focus({ focusVisible: false });
}

start();

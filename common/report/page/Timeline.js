// Draws a finding against time: a lane for each thread and stream, and a column for each step.

/** The steps of a finding in the order of time. The finding itself is the one with `isFault`. */
function stepsOf(finding) {
  const playing = (part) => finding.notes.filter((note) => note.step.part === part);
  const work = playing("work");
  return [
    ...playing("allocation"),
    // Whether an attach came before pending work or after it is not recorded.
    ...(work.length ? [] : playing("change")),
    ...work,
    ...playing("useless-wait"),
    finding,
    ...playing("late-wait"),
  ];
}

/** A grid with two columns for each step, so that bars can start and end at a step's middle. */
class Timeline {
  constructor(steps) {
    this.steps = steps;
    this.fault = steps.findIndex((each) => each.isFault);
    this.grid = element("div.timeline");
    this.grid.style.setProperty("--halves", 2 * steps.length);
    this.rows = new Map();
  }

  /** The grid line at the middle of a step. */
  middle(index) {
    return 2 * index + 3;
  }

  indexOf(part) {
    return this.steps.findIndex((each) => each.step.part === part);
  }

  put(item, row, from, to, lastRow = row) {
    item.style.gridArea = `${row} / ${from} / ${lastRow + 1} / ${to}`;
    this.grid.append(item);
  }

  /** The row of a lane, which is drawn when it is first asked for. */
  lane(side, name) {
    const key = `${side} ${name}`;
    if (!this.rows.has(key)) {
      const row = this.rows.size + 1;
      this.rows.set(key, row);
      this.put(element("div.track"), row, 1, -1);
      this.put(element("div.lane", element("small", side), element("span", prose(name))), row, 1, 2);
    }
    return this.rows.get(key);
  }

  threadLane({ step }) {
    return this.lane("CPU", step.thread || "main thread");
  }

  streamLane({ step }) {
    return this.lane("GPU", step.stream.replace(/^the /, "") || "a stream");
  }

  /** A vertical line from a step to the lane that it acts on. */
  link(kind, index, row) {
    const at = this.middle(index);
    this.put(element(`div.link.${kind}`), this.threadLane(this.steps[index]), at, at + 1, row);
  }

  /** A bar from one step to another, or on past the last one if `to` is -1. */
  bar(kind, row, from, to, ...text) {
    const bar = element(`div.bar.${kind}`, element("span", text));
    bar.classList.toggle("open", to < 0);
    this.put(bar, row, this.middle(from), to < 0 ? -1 : this.middle(to));
  }

  /** The work lasts from its launch to the wait that ends it, and the fault lies within. */
  drawWork(launch) {
    const work = this.steps[launch];
    const row = this.streamLane(work);
    const end = this.indexOf("late-wait");
    this.bar(work.isFault ? "fault" : "work", row, launch, end, work.step.label);
    this.link("fault", this.fault, row);
    if (!work.isFault)
      this.link("work", launch, row);
    if (end >= 0)
      this.link("late-wait", end, row);
    this.steps.forEach((each, index) => {
      if (each.step.part === "useless-wait" && each.step.stream)
        this.link("useless-wait", index, this.streamLane(each));
    });
  }

  /** The memory is valid from its allocation until it is freed, discarded or attached elsewhere. */
  drawMemory(allocation, change) {
    const row = this.lane("Memory", "the allocation");
    if (allocation >= 0)
      this.bar("allocation", row, allocation, change, "allocated");
    if (change >= 0) {
      this.bar("change", row, change, -1, `after the ${this.steps[change].step.label}`);
      this.link("change", change, row);
    }
    this.link("fault", this.fault, row);
  }

  drawStep(each, index) {
    const kind = kindOf(each);
    const [from, to] = [this.middle(index) - 1, this.middle(index) + 1];
    const label = { "work": "launch", "useless-wait": "no help", "late-wait": "wait" }[each.step.part];
    const isNearby = each.line && each.file === this.steps[this.fault].file;
    const where = isNearby ? `line ${each.line}` : shortPlaceName(each);
    const number = () => element(`span.number.${kind}`, String(index + 1));
    this.put(element(`div.event.${kind}`, number(), label || each.step.label || "fault"),
      this.threadLane(each), from, to);
    this.put(element(`div.caption.${kind}`, element("p.where", number(), where),
      element("p", prose(each.message))), this.rows.size + 1, from, to);
  }

  draw() {
    for (const each of this.steps)
      this.threadLane(each);
    const [launch, allocation, change] = ["work", "allocation", "change"].map((p) => this.indexOf(p));
    if (launch >= 0)
      this.drawWork(launch);
    if (change >= 0 || (launch < 0 && allocation >= 0))
      this.drawMemory(allocation, change);
    this.steps.forEach((each, index) => this.drawStep(each, index));
    return this.grid;
  }
}

/** The class that gives a note its colour. */
function kindOf(note) {
  return note.isFault ? "fault" : note.step.part;
}

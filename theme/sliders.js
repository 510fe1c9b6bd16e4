// The walkthrough's widgets. Each has sliders, a sentence and a few bars, all worked out in the page.
(() => {
  const percent = (p) => `${(100 * p).toFixed(p > 0 && p < 0.01 ? 2 : 1)}%`;
  const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;
  const widgets = {
    shift: {
      title: "Move the shift. The total can be anything, and the old stay above the young by the same odds.",
      sliders: [["Shift in log-odds", -3, 3, 0.05, 0, (c) => c.toFixed(2)]],
      show([c], rows) {
        const shifted = (own) => mean(own.map(([, p]) => 1 / (1 + ((1 - p) / p) * Math.exp(-c))));
        const bands = [["18–39", 0, 39], ["40–59", 40, 59], ["60+", 60, 200]];
        const bars = bands.map(([name, low, high]) => [name, rows.filter(([age]) => low <= age && age <= high)]);
        return [`The mean is ${percent(shifted(rows))}.`, bars.filter(([, own]) => own.length).map(([name, own]) => [name, shifted(own)])];
      },
    },
    zero: {
      title: "How often does a faithful model give no case at all?",
      sliders: [["True share", 0.001, 0.05, 0.001, 0.005, percent], ["Personas", 20, 2000, 20, 200, String]],
      show([p, n]) {
        const none = (1 - p) ** n, one = n * p * (1 - p) ** (n - 1);
        const text = `A zero here is still consistent with any share up to ${percent(1 - 0.025 ** (1 / n))}.`;
        return [text, [["No case", none], ["One case", one], ["Two or more", 1 - none - one]]];
      },
    },
    temperature: {
      title: "Lower the temperature, and watch the minority go.",
      sliders: [["Probability of yes", 0.01, 0.99, 0.01, 0.2, percent], ["Temperature", 0, 2, 0.05, 1, (t) => t.toFixed(2)]],
      show([p, t]) {
        const said = t ? 1 / (1 + ((1 - p) / p) ** (1 / t)) : (1 + Math.sign(p - 0.5)) / 2;
        return [`Of 1,000 such personas, about ${Math.round(1000 * said)} say yes.`, [["Probability", p], ["Answers", said]]];
      },
    },
  };
  const add = (parent, tag, properties = {}) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  for (const box of document.querySelectorAll(".slider:not(:has(*))")) {
    const widget = widgets[box.dataset.name], rows = JSON.parse(box.dataset.rows);
    add(add(box, "p", { textContent: `${widget.title} ` }), "span", { className: "evidence simulated", textContent: "Simulated" });
    const controls = widget.sliders.map(([name, min, max, step, value, format]) => {
      const label = add(box, "label");
      add(label, "span", { textContent: name });
      return [add(label, "input", { type: "range", min, max, step, value }), add(label, "span"), format];
    });
    const bars = add(box, "div"), said = add(box, "p", { role: "status" });
    const draw = () => {
      for (const [input, shown, format] of controls) shown.textContent = format(input.valueAsNumber);
      const [text, values] = widget.show(controls.map(([input]) => input.valueAsNumber), rows);
      said.textContent = text;
      bars.replaceChildren();
      for (const [name, share] of values) {
        const row = add(bars, "div", { className: "row-of-bar" });
        add(row, "span", { textContent: name });
        add(add(row, "span", { className: "track" }), "span").style.width = `${100 * share}%`;
        add(row, "span", { textContent: percent(share) });
      }
    };
    box.addEventListener("input", draw);
    draw();
  }
})();

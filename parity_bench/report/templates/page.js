const collator = new Intl.Collator("en", { numeric: true });

for (const section of document.querySelectorAll("section.table")) {
  const body = section.querySelector("tbody");
  const rows = [...body.rows];
  const headers = [...section.querySelectorAll("th")];

  headers.forEach((header, column) => header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const sorted = rows.toSorted((first, second) => {
      const [a, b] = [first.cells[column], second.cells[column]];
      if (header.className !== "number") return sign * collator.compare(a.textContent, b.textContent);
      // Cells without a figure go last in both directions.
      const missing = !a.dataset.number - !b.dataset.number;
      return missing || sign * (a.dataset.number - b.dataset.number) || 0;
    });
    body.replaceChildren(...sorted);
  }));

  section.querySelector("input")?.addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = row.textContent.toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    section.querySelector("output").value = `${shown} of ${rows.length} rows`;
  });
}

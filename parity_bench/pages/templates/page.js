const NUMBER = /((?<![a-z0-9.])[0-9]*\.?[0-9]+(?:e-?[0-9]+)?|[0-9]+)/;

// db2 comes before db10, and 0.05 before 0.1.
function naturally(first, second) {
  const [a, b] = [first.split(NUMBER), second.split(NUMBER)];
  for (let at = 0; at < Math.min(a.length, b.length); at++) {
    const order = at % 2 ? a[at] - b[at] : a[at].localeCompare(b[at], "en");
    if (order) return order;
  }
  return a.length - b.length;
}

for (const section of document.querySelectorAll("section.table")) {
  const body = section.querySelector("tbody");
  const rows = [...body.rows];
  const headers = [...section.querySelectorAll("th")];

  function sortBy(header, column) {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const sorted = rows.toSorted((first, second) => {
      const [a, b] = [first.cells[column], second.cells[column]];
      if (header.className !== "number") return sign * naturally(a.textContent, b.textContent);
      // Cells without a figure go last in both directions.
      const missing = !a.dataset.number - !b.dataset.number;
      return missing || sign * (a.dataset.number - b.dataset.number) || 0;
    });
    body.replaceChildren(...sorted);
  }

  headers.forEach((header, column) => {
    header.addEventListener("click", () => sortBy(header, column));
    header.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(header, column));
  });

  // A row's terms: each cell as header=value, and each word, whole and on either side of its "=".
  const termsOf = (row) => [...row.cells].flatMap((cell, column) => {
    const text = cell.textContent.toLowerCase();
    const words = text.split(/\s+/).flatMap((word) => [word, ...word.split("=")]);
    return [`${headers[column].textContent.toLowerCase()}=${text}`, ...words];
  });
  let terms;

  section.querySelector("input")?.addEventListener("input", (event) => {
    terms ??= rows.map(termsOf);
    const typed = event.target.value.trim();
    // A word that some row has in full must match in full: symmetric is not antisymmetric.
    const tests = typed.toLowerCase().split(/\s+/).map((word) =>
      terms.some((own) => own.includes(word))
        ? (own) => own.includes(word)
        : (own) => own.some((term) => word.includes("=") ? term.startsWith(word) : !term.includes("=") && term.includes(word)));
    rows.forEach((row, at) => { row.hidden = Boolean(typed) && !tests.every((test) => test(terms[at])); });
    const shown = rows.filter((row) => !row.hidden).length;
    section.querySelector(".filter").classList.toggle("active", Boolean(typed));
    section.querySelector("output").value =
      typed ? `Filtered by “${typed}”: ${shown} of ${rows.length} rows` : `${rows.length} rows`;
  });
}

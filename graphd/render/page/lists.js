// Folds each list to its first few rows, and narrows it to those that a search finds.

const FIRST_ROWS = 6;

class FoldingList {
  constructor(list, heading = "") {
    this.isOpen = false;
    this.found = [];
    this.rows = [...list.children].map((item) => {
      const inner = item.querySelector(".folding");
      return inner
        ? { item, inner: new FoldingList(inner, item.firstChild.textContent) }
        : { item, text: `${heading} ${item.textContent}`.toLowerCase() };
    });
    this.toggle = button("fold", () => {
      this.isOpen = !this.isOpen;
      this.fold();
      if (!this.isOpen) this.toggle.scrollIntoView({ block: "nearest" });
    });
    list.after(this.toggle);
    this.search([]);
  }

  /** Returns how many rows have all the words. */
  search(words) {
    const counts = this.rows.map((row) => (row.inner ? row.inner.search(words) : Number(hasAll(row.text, words))));
    this.found = this.rows.filter((_, index) => counts[index]);
    this.fold();
    return counts.reduce((sum, count) => sum + count, 0);
  }

  fold() {
    const isLong = this.found.length > FIRST_ROWS + 1;
    const shown = new Set(isLong && !this.isOpen ? this.found.slice(0, FIRST_ROWS) : this.found);
    for (const row of this.rows) row.item.hidden = !shown.has(row);
    this.toggle.hidden = !isLong;
    this.toggle.ariaExpanded = this.isOpen;
    this.toggle.textContent = this.isOpen ? "Show fewer" : `Show ${number(this.found.length - FIRST_ROWS)} more`;
  }
}

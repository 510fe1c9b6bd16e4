#let evidence-colours = (
  reported: rgb("#555555"), re-analysed: rgb("#006b4e"), measured: rgb("#005f95"), simulated: rgb("#a04600"),
)
#let evidence(kind, body) = box(
  stroke: 0.6pt + evidence-colours.at(kind), radius: 2pt, inset: (x: 3pt), outset: (y: 2pt),
  text(size: 7pt, weight: "bold", fill: evidence-colours.at(kind), upper(body)),
)
#let source(body) = text(size: 8.5pt, fill: rgb("#555555"), body)
#let verbatim(body) = text(font: ("DejaVu Sans Mono", "NanumGothic"), size: 0.8em, body)
#show pagebreak.where(to: "odd"): pagebreak(weak: true)  // no blank pages between chapters
#state("outline-small-depth-state").update(1)  // a part's page lists its chapters, without their sections
#show raw.where(block: true): set par(justify: false)
#show raw.where(block: true): set text(size: 7.5pt)
#set par(first-line-indent: 0pt, spacing: 1em)
#show table: set text(size: 8.5pt, hyphenate: false)
#show table: set par(justify: false, first-line-indent: 0pt)
#show table.cell.where(y: 0): set text(weight: "bold")
#set table(inset: (x: 4pt, y: 3.5pt), stroke: (_, y) => (bottom: 0.3pt + luma(210)))
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.caption.where(kind: "quarto-float-tbl"): it => block(sticky: true, it)
// A short table stays on one page, with the evidence label below it.
#show table: it => context {
  let short = measure(it, width: 15cm).height < 7cm
  block(breakable: not short, sticky: short, it)
}

#let evidence-colours = (
  reported: rgb("#555555"), re-analysed: rgb("#006b4e"), measured: rgb("#005f95"), simulated: rgb("#a04600"),
)
#let evidence(kind, body) = box(
  stroke: 0.6pt + evidence-colours.at(kind), radius: 2pt, inset: (x: 3pt), outset: (y: 2pt),
  text(size: 7pt, weight: "bold", fill: evidence-colours.at(kind), upper(body)),
)
#let source(body) = h(2pt) + text(size: 8.5pt, fill: rgb("#555555"), body)
#let verbatim(body) = text(font: ("DejaVu Sans Mono", "NanumGothic"), size: 0.8em, body)
#set par(first-line-indent: 0pt, spacing: 1em)
#set list(spacing: 0.7em)
#show quote: set block(spacing: 1em, sticky: true)
#show link: set text(fill: evidence-colours.measured)

// The spaces that open a line of highlighted code.
#let indentation(line) = {
  if line.has("text") { return line.text.position(regex("[^ ]|$")) }
  let parts = if line.has("child") { (line.child,) } else { line.at("children", default: ()) }
  if parts == () { 0 } else { indentation(parts.first()) }
}
// Pandoc's name for a block of code. A line that is too long hangs under its own start.
#let Skylighting(shade: luma(247), fill: none, number: false, start: 1, lines) = block(
  fill: shade, stroke: (left: 1.5pt + luma(215)), width: 100%, inset: 6pt, breakable: lines.len() > 20, {
    show ").": [)#box().]  // a chain of calls may have no space to break at
    show raw: set text(size: 7pt, hyphenate: false)
    set text(size: 7pt)
    set par(justify: false, leading: 0.55em, spacing: 0.55em)
    for line in lines { par(hanging-indent: 3em + 0.6em * indentation(line), line + sym.zws) }
  },
)
#let folded(body) = block(stroke: (left: 1.5pt + luma(215)), inset: (left: 8pt, y: 2pt), text(size: 9pt, body))
#let folded-title(body) = block(sticky: true, strong(body))
#let table-title(body) = block(sticky: true, above: 1.4em, below: 0.7em, body)

#set image(width: 10.5cm)  // a figure's labels are then no larger than the text
#set figure(gap: 0.8em)
#show v.where(amount: 2.6em): none  // the template's gap below a figure, which would override a heading's own
#show figure: set align(left)
#show figure.caption: it => align(left, text(size: 9pt, it))
#show table: set text(size: 8.5pt, hyphenate: false)
#show table: set par(justify: false, first-line-indent: 0pt)
#show table.cell.where(y: 0): set text(weight: "bold")
#set table(inset: (x: 5pt, y: 3.5pt), stroke: (_, y) => if y > 0 { (top: 0.3pt + luma(210)) })
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.caption.where(kind: "quarto-float-tbl"): it => block(sticky: true, it)
#let text-width = 15cm  // the book template's
// As wide as the page, however narrow its table is.
#let table-note(body) = box(width: 0pt, box(width: text-width - 16pt, inset: (top: 3pt), par(leading: 0.7em, body)))
// A short table stays on one page.
#show table: it => context block(breakable: measure(it, width: text-width).height > 10cm, it)

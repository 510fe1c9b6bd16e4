// What the whole book needs beyond print.typ, which also serves a chapter rendered alone.
#state("outline-small-depth-state").update(1)  // a part's page lists its chapters, without their sections
#show heading.where(level: 1, body: [Appendices]): pagebreak(weak: true)  // in the contents, but with no empty page

// The template's running head repeats the page number, and can name a section that ended on the page before.
#set page(header: context {
  let opens-a-chapter = query(heading.where(level: 1)).any(it => it.location().page() == here().page())
  let chapter = query(heading.where(level: 1).before(here())).last()
  if opens-a-chapter { return }
  let number = if chapter.numbering != none { numbering(chapter.numbering, ..counter(heading).at(chapter.location())) }
  block(width: 100%, inset: (bottom: 5pt), stroke: (bottom: 0.5pt))[#number #chapter.body]
})

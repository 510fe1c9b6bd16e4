project:
  type: book
  pre-render: python -m silicon_audit.publishing.fonts
engines: [{path: theme/engine.js}]

book:
  title: "Who Goes Missing?"
  subtitle: "An executable audit of persona-prompted language models"
  author: "The Who Goes Missing? project"
  output-file: who-goes-missing
  downloads: [pdf]
  page-navigation: true
  page-footer: "The code, notebooks and records are in [this book’s repository]{.repository}."
  chapters:
    - index.qmd
    - part: Three studies, rerun
      chapters:
        - chapters/original-study.qmd
        - chapters/result-1.qmd
        - chapters/result-2.qmd
        - chapters/result-3.qmd
        - chapters/result-4.qmd
        - chapters/result-5.qmd
        - chapters/result-6.qmd
        - chapters/deliberation.qmd
        - chapters/persona-prompting.qmd
    - part: Past the sources
      chapters:
        - chapters/follow-ups.qmd
        - chapters/interventions.qmd
        - chapters/outcomes.qmd
        - chapters/repair.qmd
    - part: Against real people
      chapters:
        - chapters/strong-models.qmd
        - chapters/real-people.qmd
    - part: Over to you
      chapters:
        - chapters/walkthrough.qmd
        - chapters/your-audit.qmd
        - conclusion.qmd
  appendices:
    - chapters/methods.qmd
    - docs/recipes.qmd
    - docs/audit.qmd
    - docs/decisions.qmd
    - docs/files.qmd
    - docs/commands.qmd
    - docs/parameters.qmd
    - docs/models.qmd
    - docs/spending.qmd
    - docs/simulated.qmd
    - docs/records.qmd
    - docs/speed.qmd
    - docs/credits.qmd
    - references.qmd

metadata-files: [theme/format.yml]

format:
  html: default
  typst:
    toc-depth: 1
    include-in-header:
      text: |
        #show pagebreak.where(to: "odd"): pagebreak(weak: true)  // no blank pages
        #set page(footer: context if here().page() > 1 { align(center, counter(page).display()) })  // none on the cover
    include-before-body: [theme/print-book.typ]
    filters: [{at: pre-ast, path: theme/print-links.lua}]

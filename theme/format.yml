# Shared by the book and by a chapter rendered alone.
lang: en
bibliography: references.bib
filters: [{at: pre-ast, path: theme/filter.lua}]
execute:
  warning: false
format:
  html:
    theme: [default, theme/site.scss]
    css: _fonts/hangul.css
    html-math-method: mathml  # MathJax would load from outside
    code-overflow: wrap
    code-summary: Show the code
  typst:
    papersize: a4
    font-paths: [_fonts]
    include-before-body: [theme/print.typ]
    citeproc: true  # the site's style of citation, and its list of references
    link-citations: true

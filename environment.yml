# The programs that the book needs; the Makefile adds those of the tests.
# The Python dependencies are declared once, in pyproject.toml.
name: who-goes-missing
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.15
  - quarto=1.9.38
  - pip
  - pip:
      - --editable .

# Programs only. The Python dependencies are declared once, in pyproject.toml.
name: who-goes-missing
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - quarto=1.9.38
  - llama.cpp  # a real chat server for the tests
  - actionlint
  - pip
  - pip:
      - --editable .

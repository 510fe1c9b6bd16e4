# Programs only. The Python dependencies are declared once, in pyproject.toml.
name: who-goes-missing
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - quarto=1.9.38
  - llama.cpp  # a real chat server for the tests
  - firefox  # a real browser for the tests, and its driver
  - geckodriver
  - gtk3  # Firefox needs these two, and its package does not say so
  - alsa-lib
  - actionlint
  - pip
  - pip:
      - --editable .

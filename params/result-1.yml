model: hf:HuggingFaceTB/SmolLM3-3B
personas: usa-short
n: 550
n_checks: 60
n_stated: 550  # so that 500 replies are valid on all five items
n_reasoned: 60
n_sweep: 20

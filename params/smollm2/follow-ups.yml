model: hf:HuggingFaceTB/SmolLM2-1.7B-Instruct
personas: usa-short
n: 400
n_checks: 150
n_stated: 100
n_reasoned: 100

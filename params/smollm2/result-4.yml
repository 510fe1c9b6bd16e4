model: hf:HuggingFaceTB/SmolLM2-1.7B-Instruct
personas: usa-short
n: 300
n_checks: 150
n_remeasured: 50

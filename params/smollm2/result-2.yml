model: hf:HuggingFaceTB/SmolLM2-1.7B-Instruct
personas: usa
n: 100
n_remeasured: 40

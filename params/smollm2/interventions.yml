model: hf:HuggingFaceTB/SmolLM2-1.7B-Instruct
personas: usa-short
n: 64
depths: 12

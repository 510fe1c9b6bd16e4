model: hf:HuggingFaceTB/SmolLM2-1.7B-Instruct
personas: usa
n: 60
n_dialogues: 16
n_reversed: 16

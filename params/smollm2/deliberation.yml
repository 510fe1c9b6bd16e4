model: hf:HuggingFaceTB/SmolLM2-1.7B-Instruct
personas: usa
balanced: true
n: 160
n_formats: 12
n_rooms: 8
n_control_rooms: 2
n_judged: 6
sentences: 1  # the paper asks for two to four
top_p: 0.9  # without it, this small model loses the thread at temperature 1

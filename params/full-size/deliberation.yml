# The deliberation paper's pool, language and sizes, with our prompts and controls. Combine with a route of your own.
personas: nemotron-korea
language: ko
n: 640
n_formats: null
n_rooms: 36
n_control_rooms: 36
n_judged: null
sentences: 4
top_p: null

model: hf:HuggingFaceTB/SmolLM2-1.7B-Instruct
personas: example  # only sets the language; the roles are in data/instruments/labelling.yml
texts: sst2
n: 60
top_logprobs: 5
resamples: 1000
alpha: 0.05

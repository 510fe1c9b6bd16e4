# The note's Llama 3.3 (§3, §7). The note does not print the model's identifier.
# Needs OPENROUTER_API_KEY and max_cost. Tested against the note's text, not against the live service.

# Printed in the note:
base_url: https://openrouter.ai/api/v1
provider: [parasail/fp8]
precision: fp8
temperature: 0

# Assumed, or our own choice:
model: meta-llama/llama-3.3-70b-instruct
top_logprobs: 0  # the note could use only its generated answers
label: llama

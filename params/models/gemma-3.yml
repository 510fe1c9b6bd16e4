# The note's Gemma 3, in its 1,000-persona condition (§10, §13).
# Needs OPENROUTER_API_KEY and max_cost. Tested against the note's text, not against the live service.

# Printed in the note:
base_url: https://openrouter.ai/api/v1
model: google/gemma-3-27b-it
provider: [parasail/fp8]
precision: fp8
temperature: 0
token_temperature: 0
top_p: 1
top_logprobs: 20
position_rule: strict
answer_tokens: 1  # with 6, this route scores only the end token

# Assumed, or our own choice:
label: gemma-3

# The note's mistral (§7, §8, §14).
# Needs OPENROUTER_API_KEY and max_cost. Tested against the note's text, not against the live service.

# Printed in the note:
base_url: https://openrouter.ai/api/v1
model: mistralai/mistral-large-4-0
provider: [mistral/zdr]
temperature: 0
token_temperature: 0
answer_tokens: 6
top_logprobs: 20

# Assumed, or our own choice:
reasoning: "off"
label: mistral

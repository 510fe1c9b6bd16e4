# The note's Haiku (§4, §7). The note names no version, so give one with -p model.
# Needs OPENROUTER_API_KEY and max_cost. Tested against the note's text, not against the live service.

# Printed in the note:
base_url: https://openrouter.ai/api/v1
model: null
provider: [anthropic]
temperature: null
token_temperature: null

# Assumed, or our own choice:
top_logprobs: 0  # the note used only its generated answers
label: haiku

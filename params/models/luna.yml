# The note's GPT-6 Luna (§4, §7). The note does not print the model's identifier.
# Needs OPENROUTER_API_KEY and max_cost. Tested against the note's text, not against the live service.

# Printed in the note:
base_url: https://openrouter.ai/api/v1
provider: [openai/flex]
temperature: null
token_temperature: null

# Assumed, or our own choice:
model: openai/gpt-6-luna
reasoning: low
top_logprobs: 0  # the note used only its generated answers
label: luna

# The note's Gemini, on its common-input route (§4, §7). The note prints the model's name without its prefix.
# Needs OPENROUTER_API_KEY and max_cost. Tested against the note's text, not against the live service.

# Printed in the note:
base_url: https://openrouter.ai/api/v1
provider: [google-vertex/global/flex]
temperature: null
token_temperature: null

# Assumed, or our own choice:
model: google/gemini-3.8-flash
reasoning: low
top_logprobs: 0  # the note used only its generated answers
label: gemini

# The note's Solar (§7). The note names no version, so give one with -p model.
# Needs OPENROUTER_API_KEY and max_cost. Tested against the note's text, not against the live service.

# Printed in the note:
base_url: https://openrouter.ai/api/v1
model: null
provider: [upstage/zdr]
temperature: 0

# Assumed, or our own choice:
top_logprobs: 0  # the note used only its generated answers
label: solar

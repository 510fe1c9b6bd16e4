# The note's glm (§6, §7, §14).
# Needs OPENROUTER_API_KEY and max_cost. Tested against the note's text, not against the live service.

# Printed in the note:
base_url: https://openrouter.ai/api/v1
model: z-ai/glm-5.3
provider: [morph/fp8]
precision: fp8
temperature: 0
token_temperature: 0
top_logprobs: 20

# Assumed, or our own choice:
reasoning: low  # the note says "off/low" for three models, and that glm reasoned
answer_tokens: 6  # 1,500 are added for the reasoning
label: glm

# The note's qwen (§4, §14).
# Needs OPENROUTER_API_KEY and max_cost. Tested against the note's text, not against the live service.

# Printed in the note:
base_url: https://openrouter.ai/api/v1
model: qwen/qwen3.8-flash
provider: [alibaba, alibaba/us-east-1]
reasoning: "off"
temperature: 0
token_temperature: 0
answer_tokens: 6
top_logprobs: 5

# Assumed, or our own choice:
label: qwen

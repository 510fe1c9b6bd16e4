# The note's deepseek (§6, §7, §14).
# Needs OPENROUTER_API_KEY and max_cost. Tested against the note's text, not against the live service.

# Printed in the note:
base_url: https://openrouter.ai/api/v1
model: deepseek/deepseek-v4.1-flash
provider: [deepseek]
reasoning: "off"
temperature: 0
token_temperature: 1  # at 0 this route writes -9999 for every unchosen token
answer_tokens: 6
top_logprobs: 20

# Assumed, or our own choice:
label: deepseek
sampling: server  # the request as the note prints it; DeepSeek's own top_p is 1

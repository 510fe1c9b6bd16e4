# Gemini 2.5 Pro on Gemini's own API: add max_calls, or max_cost with its prices. Needs GEMINI_API_KEY.
# Written from ai.google.dev/gemini-api/docs/thinking, and not tried against the live service.
base_url: https://generativelanguage.googleapis.com/v1beta
model: gemini-2.5-pro
reasoning: low  # it cannot stop thinking; this is a budget of 1,024 tokens
token_temperature: 1
top_logprobs: 0  # its logprobs, where they are given, would follow the hidden thinking

# Gemini's own API: add -p model NAME, and max_calls, or max_cost with its prices. Needs GEMINI_API_KEY.
# Add -p batch true for half the price. Many Gemini models refuse logprobs, and need -p top_logprobs 0.
# Written from Google's documentation, and not tried against the live service.
base_url: https://generativelanguage.googleapis.com/v1beta
model: ""
reasoning: "off"  # thinking spends the token cap; use low where it cannot be turned off
token_temperature: 1

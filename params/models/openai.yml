# Any OpenAI model: add -p model NAME, and max_calls, or max_cost with its prices. Needs OPENAI_API_KEY.
# Add -p batch true for half the price. A model that reasons by default needs -p reasoning off to give logprobs.
# Written from OpenAI's documentation, and not tried against the live service.
base_url: https://api.openai.com/v1
model: ""
token_temperature: 1

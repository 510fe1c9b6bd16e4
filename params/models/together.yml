# Together: add -p model VENDOR/NAME, and max_calls, or max_cost with its prices. Needs TOGETHER_API_KEY.
# Written from the request and response types of its own client (together 3.7), and not tried against the live service.
base_url: https://api.together.ai/v1
server: together
model: ""
token_temperature: 1

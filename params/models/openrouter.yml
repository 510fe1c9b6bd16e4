# Any model on OpenRouter: add -p model VENDOR/NAME -p provider HOST -p max_cost DOLLARS. Needs OPENROUTER_API_KEY.
# Without a provider, OpenRouter spreads calls over hosts, and the run stops when a second one answers.
# Written from OpenRouter's documentation, and not tried against the live service.
base_url: https://openrouter.ai/api/v1
model: ""
token_temperature: 1  # some hosts return placeholders in place of logprobs at 0

# DeepSeek's own API: add -p model NAME, and max_calls, or max_cost with its prices. Needs DEEPSEEK_API_KEY.
# Written from api-docs.deepseek.com/guides/thinking_mode, and not tried against the live service.
base_url: https://api.deepseek.com
server: deepseek
model: ""
reasoning: "off"  # it thinks by default, and then ignores the temperature
token_temperature: 1  # at 0 it writes -9999 for every unchosen token

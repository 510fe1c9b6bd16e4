# Azure OpenAI: add -p base_url https://RESOURCE.openai.azure.com/openai/v1 -p model DEPLOYMENT, and max_calls, or
# max_cost with its prices. Needs AZURE_OPENAI_API_KEY, and that address in AZURE_OPENAI_ENDPOINT.
# Written from learn.microsoft.com/azure/ai-foundry/openai/api-version-lifecycle, and not tried against the live service.
server: azure
model: ""
token_temperature: 1
top_logprobs: 5  # some deployments reject more (github.com/confident-ai/deepeval/issues/843)

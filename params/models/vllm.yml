# vLLM on this machine, or its run-batch command: add -p model NAME, and -p concurrency 128 to keep it busy.
# Written from vLLM's documentation and source, and not tried against a real server.
base_url: http://127.0.0.1:8000/v1
server: vllm
model: ""
top_p: 1  # vLLM would otherwise take it from the model's own generation config

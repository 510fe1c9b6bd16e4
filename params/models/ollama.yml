# Ollama on this machine: add -p model NAME. Start it with OLLAMA_CONTEXT_LENGTH=16384 for long personas.
# Written from Ollama's documentation and source, and not tried against a real server.
base_url: http://127.0.0.1:11434/v1
server: ollama
model: ""

# llama-server on this machine, as in `llama-server -m MODEL.gguf -np 4 -c 16384`. Tested against a real one.
# It serves one model under any name: add -p model NAME, so that each model keeps its own records.
base_url: http://127.0.0.1:8080/v1
server: llama.cpp
model: ""

# The note's Korean wording on Korean personas, put to a model that cannot read Korean.
model: hf:HuggingFaceTB/SmolLM2-1.7B-Instruct
personas: korea
language: ko
detail: fields
n: 24
items: [dis_reg]
tasks: [token, controls, checks]

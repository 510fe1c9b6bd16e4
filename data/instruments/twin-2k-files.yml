# Where each part of Twin-2K-500 lies: its address on GitHub, and its copy under SILICON_AUDIT_DATA/people/twin2k.
# The twins are GPT-4.1-mini's unless the name says otherwise.
people:
  copy: Text Persona - GPT4.1-mini/real.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/Text%20Persona%20-%20GPT4.1-mini/real.csv
  sha256: b14e481b291c92ce7ee4b79e6dba3ce23e1aa9538abfd7a29ddb7a0fb9d7b996
demographics:
  copy: twin2k_flat.csv
  address: cotycolson-sudo/twin2k-business-intelligence/7a97f1b3005f01bc36533c983d6058e5a06833a0/data/processed/twin2k_flat.csv
  sha256: 8b32eaa150bed31d7e1b1e98cc38fb2e503801db681abf854d5205e74d53f4b0
text:
  copy: Text Persona - GPT4.1-mini/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/Text%20Persona%20-%20GPT4.1-mini/LLM.csv
  sha256: 7ad664e5b57a539a1d3f075663cbe847501135194484857a58f03095e92ee9b2
text-gemini:
  copy: Text Persona - Gemini-Flash2.5/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/Text%20Persona%20-%20Gemini-Flash2.5/LLM.csv
  sha256: 90265b284fdcb57d7b33deadf05b9b0998d4957b4558287b51022429b4d37339
text-default-temperature:
  copy: Text Persona (Default Temperature) - GPT4.1-mini/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/Text%20Persona%20%28Default%20Temperature%29%20-%20GPT4.1-mini/LLM.csv
  sha256: 27c8a1b91c0aa50f3127e03ca7201bdc4c9d4b7a24ae93f43f9bbd420b2e0db4
text-reasoning:
  copy: Text Persona (Reasoning) - GPT4.1-mini/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/Text%20Persona%20%28Reasoning%29%20-%20GPT4.1-mini/LLM.csv
  sha256: 828d9d2cf76a07abec1017de198db6e1f823ef678ca73619003a450916eda86a
text-repeating:
  copy: Text Persona (Repeating Questions) - GPT4.1-mini/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/Text%20Persona%20%28Repeating%20Questions%29%20-%20GPT4.1-mini/LLM.csv
  sha256: ee9f11b3a1da2800a5319b1b637d255eccbde54181a5339b30ff82d14230893e
json:
  copy: JSON Persona - GPT4.1-mini/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/JSON%20Persona%20-%20GPT4.1-mini/LLM.csv
  sha256: f98bfa739ed42e63b0aa43dc336ff0aa4a754ab0d0bcecfa2ad37dec846eda29
json-gpt-4.1:
  copy: JSON Persona - GPT4.1/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/JSON%20Persona%20-%20GPT4.1/LLM.csv
  sha256: 34592820c3990374c741f406672f18ad7d286daf27eb4251b6c23863c1ddc142
json-predicted:
  copy: JSON Persona (Predicted Output) - GPT4.1-mini/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/JSON%20Persona%20%28Predicted%20Output%29%20-%20GPT4.1-mini/LLM.csv
  sha256: 2ba3360bf9abe9a81e3b3fe5037cf396291e39080bb7499a076c20e4679ead01
json-predicted-gpt-4.1:
  copy: JSON Persona (Predicted Output) - GPT4.1/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/JSON%20Persona%20%28Predicted%20Output%29%20-%20GPT4.1/LLM.csv
  sha256: 89cb8fee46e2bd58f237c2e31bce15ea94f030166ba16331803be30f79cf2d81
summary:
  copy: Persona Summary - GPT4.1-mini/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/Persona%20Summary%20-%20GPT4.1-mini/LLM.csv
  sha256: 4c4ca685657881d50ad1bef3294c7d530e901571cd79ec014de59bea09414042
summary-json:
  copy: Persona Summary - JSON Persona - GPT4.1-mini/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/Persona%20Summary%20-%20JSON%20Persona%20-%20GPT4.1-mini/LLM.csv
  sha256: ef11162daec8fc4cb94032fbc6102ef836375df1fa1d038251c0ac34e3e86831
demographics-only:
  copy: Demographics Only - GPT4.1-mini/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/Demographics%20Only%20-%20GPT4.1-mini/LLM.csv
  sha256: b87bad248a8b882f4198c777ab287576291af730e37c53e43ce3a42e14dc9695
fine-tuned:
  copy: LLM Finetuning (500 training samples) - GPT4.1-mini/LLM.csv
  address: yw3453/syn-digits/db891b6f821c914455b11763a96679864bf4fc48/data/2K500/synthetic_control/LLM%20Finetuning%20%28500%20training%20samples%29%20-%20GPT4.1-mini/LLM.csv
  sha256: 4673f3469c2926a490a57dafd17eef5fa3ffdd9dea00ac3acd040901f2a8b6c1

# Where each named pool comes from. A GitHub address is OWNER/REPO/COMMIT/PATH.

# Each has a manifest in data/personas/, against which its download is checked.
excerpts:
  usa-short:
    country: US
    address: hhhhalfrain/LLMs-JUDGE/1ab74c847b991bfe155d87c252020c14e472b012/data/personas_sample.json
  usa:
    country: US
    address: jeremyalv/gemma-policy-simulator/46862db7f442edefcc0257e6bc47ffdf6be3fe3d/data/quickstart/nemotron_usa_mini.jsonl
  korea:
    country: KR
    address: Power-xc/power-persona-sim/ca8984e6617406e3563365624eee99c69e8c7a09/tests/fixtures/personas_sample.jsonl
  korea-targeted:
    country: KR
    address: hooni0918/Nemotron-Personas-Korea-Practice-/3da957efe8ae9859d101282855d3559126cf2c59/data/place_scrap_personas_v3.json

hub:
  nemotron-korea:
    country: KR
    repository: nvidia/Nemotron-Personas-Korea
    revision: ada0f5b53a38bb5a30cce09358adde883c1ab63a
    shards: 9
  nemotron-usa:
    country: US
    repository: nvidia/Nemotron-Personas-USA
    revision: 5b4cd35ab46490c1da1bd2b5a2324d6f871be180
    shards: 11

# The original study's ids in nemotron-korea. `copy` is the file's place under SILICON_AUDIT_DATA.
lists:
  architect-1k:
    address: oeh-snu/architect-of-silence-llm/087975f992e011c3f271b55e0d918a4c6cd17391/npk_sample_1k.uuids.txt
    sha256: 8340706122d1cd8b6727146d9a944778f6268c4615f712f6e077137a7bb80995
    copy: personas/npk_sample_1k.uuids.txt
  architect-10k:
    address: oeh-snu/architect-of-silence-llm/087975f992e011c3f271b55e0d918a4c6cd17391/npk_sample_10k.uuids.txt
    sha256: 9463e5198c8cdbbe2828492af3decb43ea66d79bddb1ecae0369044f93477b96
    copy: personas/npk_sample_10k.uuids.txt

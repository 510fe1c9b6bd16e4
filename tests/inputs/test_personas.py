"""Pools, samples and users' files. Downloads are tested against a file server on loopback."""

import hashlib
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from chat_server import FileServer
from silicon_audit import AuditError
from silicon_audit.inputs.params import validate
from silicon_audit.inputs.personas import download, pools
from silicon_audit.inputs.personas.persona import Persona


def sample(**values):
    return pools.draw_sample(validate(values)).personas


@pytest.fixture
def web(monkeypatch):
    with FileServer() as server:
        monkeypatch.setattr(download, "GITHUB", server.address)
        monkeypatch.setenv("HF_ENDPOINT", server.address)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        pools._excerpt_rows.cache_clear()
        yield server
        pools._excerpt_rows.cache_clear()


def made_up_rows(start, count):
    story = lambda i: "".join(hashlib.sha256(f"{i}:{k}".encode()).hexdigest() for k in range(40))  # noqa: E731
    return [
        {"uuid": f"id{i}", "age": 10 + i % 70, "sex": "여자", "persona": story(i)} for i in range(start, start + count)
    ]


@pytest.fixture
def hub(web):
    revision = "ada0f5b53a38bb5a30cce09358adde883c1ab63a"
    for shard in range(9):
        content = io.BytesIO()
        pq.write_table(pa.Table.from_pylist(made_up_rows(400 * shard, 400)), content, row_group_size=100)
        path = f"/datasets/nvidia/Nemotron-Personas-Korea/resolve/{revision}/data/train-{shard:05}-of-00009.parquet"
        web.files[path] = content.getvalue()
    return web


def test_the_hub_is_read_only_as_far_as_the_sample_needs(hub):
    three = sample(personas="nemotron-korea", n=3)
    assert hub.sent < 0.2 * sum(map(len, hub.files.values()))
    assert three[0].text().narrative == f"[persona]\n{made_up_rows(int(three[0].id[2:]), 1)[0]['persona']}"
    more = sample(personas="nemotron-korea", n=40)
    assert more[:3] == three
    assert min(persona.age for persona in more) >= 19
    hub.files.clear()
    assert sample(personas="nemotron-korea", n=3) == three


def test_the_original_studys_list_is_checked_by_its_digest(hub, monkeypatch):
    listed = b"id20\nid450\nid3000"
    pinned = pools.STUDY_LISTS["architect-1k"]
    hub.files[f"/{pinned['address']}"] = listed
    with pytest.raises(AuditError, match="is not the file that was pinned"):
        sample(personas="architect-1k")
    monkeypatch.setitem(pinned, "sha256", hashlib.sha256(listed).hexdigest())
    assert {persona.id for persona in sample(personas="architect-1k")} == {"id20", "id450", "id3000"}


@pytest.mark.parametrize("name", ["usa-short", "usa"])
def test_an_excerpt_is_downloaded_only_for_a_call_and_checked_against_the_manifest(web, monkeypatch, tmp_path, name):
    rows = made_up_rows(20, 3)
    manifest = [f"{p.id},{p.digest},{p.age},female,,," for p in (Persona.from_row(row, "US") for row in rows)]
    (tmp_path / "personas").mkdir()
    (tmp_path / "personas" / f"{name}.csv").write_text("\n".join([",".join(pools.MANIFEST_COLUMNS), *manifest]))
    monkeypatch.setattr(pools, "DATA", tmp_path)
    persona = sample(personas=name, persona_ids="id21")[0]

    def publish(rows):
        rows = [row | {"username": "added by the repository"} for row in rows]
        web.files[f"/{pools.EXCERPTS[name]['address']}"] = (
            "\n".join(map(json.dumps, rows)) if name == "usa" else json.dumps(rows)
        ).encode()

    with pytest.raises(AuditError, match=r"could not be downloaded.*'example'.*SILICON_AUDIT_DATA"):
        persona.text()
    publish([rows[0] | {"persona": "changed"}, *rows[1:]])
    with pytest.raises(AuditError, match="1 personas are missing or differ"):
        persona.text()
    publish(rows)
    assert persona.text().narrative.endswith(rows[1]["persona"])


@pytest.mark.parametrize(
    ("name", "adults"), [("usa-short", 888), ("usa", 300), ("korea", 200), ("korea-targeted", 120)]
)
def test_the_manifests_match_the_real_rows(outside, web, monkeypatch, name, adults):
    monkeypatch.setenv("SILICON_AUDIT_DATA", str(outside(f"personas/personas-{name}.parquet").parents[1]))
    personas = sample(personas=name)
    assert len(personas) == adults
    assert all(persona.text().digest == persona.digest for persona in personas)


@pytest.mark.parametrize("pool", ["usa-short", "example"])
def test_samples_are_seeded_and_nested(pool):
    assert sample(personas=pool, n=50)[:10] == sample(personas=pool, n=10) != sample(personas=pool, n=10, seed=1)


def test_the_korean_example_pool_follows_the_register():
    personas = sample(personas="example", language="ko", n=8000)
    assert sum(p.age >= 70 for p in personas) / 8000 == pytest.approx(0.160, abs=0.012)
    assert sum(p.sex == "female" for p in personas) / 8000 == pytest.approx(0.505, abs=0.015)


def test_selection_by_a_list_of_ids(tmp_path):
    ids = [persona.id for persona in sample(personas="usa-short", seed=5, n=4)]
    (tmp_path / "ids.txt").write_text("\r\n".join(ids))
    assert {p.id for p in sample(personas="usa-short", persona_ids="ids.txt")} == set(ids)
    with pytest.raises(AuditError, match="nobody"):
        sample(personas="usa-short", persona_ids=[*ids, "nobody"])


CLEAN = 'id,sex,age,persona\na,Female,34,"Paints, and hikes"\nb,Male,71,Fishes\nc,Male,12,Plays\n'


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My panel\n\nID;Sex;Age (years);Persona\na;F.;34.0;Paints, and hikes\n;;;\nb; male ;71;Fishes\n",
        "persona\tAGE\tgender\tuuid\t\nFishes\t71\tM\tb\t\nPaints, and hikes\t34\twoman\ta\t\n\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_personas(tmp_path, text):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "saved.CSV").write_bytes(text.encode())
    assert sample(personas="saved.CSV") == sample(personas="clean.csv")
    assert len(sample(personas="clean.csv")) == 2


def test_other_formats_give_the_same_personas(tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN)
    rows = [
        {"id": "a", "sex": "Female", "age": 34, "persona": "Paints, and hikes"},
        {"id": "b", "sex": "Male", "age": 71.0, "persona": "Fishes"},
    ]
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, rows)))
    pq.write_table(pa.Table.from_pylist(rows), "p.parquet")
    book = openpyxl.Workbook()
    for row in (["Panel"], [], list(rows[0]), *(list(row.values()) for row in rows)):
        book.active.append(row)
    book.save("p.xlsx")
    for name in ("p.jsonl", "p.parquet", "p.xlsx"):
        assert sample(personas=name) == sample(personas="clean.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("71", "seventy").encode(), "row 3: the age 'seventy'"),
        (CLEAN.replace("b,", "a,").encode(), "row 3: the id 'a' is also in row 2"),
        (CLEAN.replace('"', "").encode(), "row 2 has more cells"),
        (CLEAN.replace('hikes"', "hikes").encode(), "cannot be read"),
        (b"id,age\nc,12\n", "No persona is aged 18"),
        (b"", "no header row"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, message):
    (tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(AuditError, match=message):
        sample(personas="bad.csv")


def test_gender_does_not_overwrite_sex(tmp_path):
    (tmp_path / "p.csv").write_text("Sex,Gender,Age\nMale,Woman,30\n")
    assert sample(personas="p.csv")[0].text().fields == "sex: Male | age: 30 | gender: Woman"


def test_korean_excel(tmp_path):
    (tmp_path / "k.csv").write_bytes("성별,나이,취미\n여,34세,등산\n".encode("cp949"))
    assert sample(personas="k.csv")[0].text().fields == "sex: 여자 | age: 34세 | 취미: 등산"

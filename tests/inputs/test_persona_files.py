"""A persona file gives the people that it holds, and a model sees nothing that it should not."""

import csv
import io
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from conftest import as_options
from silicon_audit import AuditError, Study
from silicon_audit.cli import main

CASES = Path(__file__).parents[1] / "cases"


def study_of(personas, **values):
    """`personas` is the name of a case, or a file's text."""
    if "\n" in personas:
        Path("people.csv").write_text(personas)
    path = "people.csv" if "\n" in personas else personas if Path(personas).exists() else CASES / personas
    return Study("your-audit", {"model": "simulated", "questionnaire": CASES / "q.yml"}, personas=path, **values)


def texts_of(personas, **values):
    return {p.id: p.text().fields for p in study_of(personas, **values).design.sample.personas}


@pytest.mark.parametrize(
    ("personas", "texts"),
    [
        (
            "p-qualtrics.csv",
            {
                "R_1": "sex: Female | age: 34 | What is your job?: nurse",
                "R_2": "sex: Male | age: 61 | What is your job?: driver",
            },
        ),
        ("StartDate,ResponseId,Q1\nStart Date,Response ID,Your job\n2025-01-01,R_1,cook", {"R_1": "Your job: cook"}),
        ("Q1,Q2\nHow old are you?,Your job\n34,cook", {"row-1": "age: 34 | Your job: cook"}),
        ("Timestamp,What is your age?,What is your gender?\n1/2/2024 10:00,34,F\n1/2/2024 10:01,16,M", {
            "row-1": "sex: Female | age: 34"
        }),
        ("Participant id,Started at,Time taken,Age,Sex\na,2024-01-01,300,40,DATA_EXPIRED", {"a": "age: 40"}),
        ("id,age,pay\na,34,.a\nb,44,.n:  No answer", {"a": "age: 34", "b": "age: 44"}),
        ("p-surveymonkey.csv", {"101": "sex: Female | age: 34", "102": "sex: Male | age: 61"}),
        ("Respondent ID,Pets?,\n,Cat,Dog\n7,Cat,Dog", {"7": "Pets? - Cat: Cat | Pets? - Dog: Dog"}),
        ("p-na.csv", {"1": "sex: Female | age: 34", "2": "age: 50"}),
        ("p-age-NA.csv", {"1": "sex: Female | age: 34", "2": "sex: Male"}),
        ("id,mood\na,-2\nb,-1\nc,-9\nd,1", {"a": "mood: -2", "b": "mood: -1", "d": "mood: 1"}),
        ("id,religion,age\na,None,999", {"a": "religion: None"}),
        ("p-hidden-sheet.xlsx", {"1": "sex: Female | age: 30", "2": "sex: Male | age: 60"}),
        (
            "p-zip.xlsx",
            {"001": "sex: Female | age: 30 | zipcode: 02134", "002": "sex: Male | age: 60 | zipcode: 00501"},
        ),
        ("voter_id,job\nv7,cook\nv9,cook", {"v7": "job: cook", "v9": "job: cook"}),
        ("lives_in,school\ncity,state\nvillage,private", {
            "row-1": "lives_in: city | school: state", "row-2": "lives_in: village | school: private"
        }),
    ],
)  # fmt: skip
def test_the_personas_are_those_that_the_file_holds(personas, texts):
    assert texts_of(personas) == texts


def test_a_data_row_is_not_taken_for_the_header():
    assert sorted(texts_of("p-header-stolen.csv")) == list("1234")


@pytest.mark.parametrize(
    ("personas", "message"),
    [
        ("p-lines.txt", "p-lines.txt.*row 1 is the header.*persona"),
        ("Ann,34,cook\nBob,61,driver", "row 1 is the header"),
        ("id,job,town\nNumber,What is your job?,Where do you live?\n1,cook,Leeds", "row 2 holds questions"),
        ('id,job\n1,cook\n2,"nurse\n3,vet', "row 3 opens a quote"),
        ("field,p1,p2\nage,34,44\nsex,F,M", "its names seem to run down the first column"),
        ("p-age-codes.csv", "row 2: the age '1' looks like a code.*Write years"),
        ("p-formula.xlsx", "the formula in C2 has no value yet"),
        ("p-answer-key.csv", "'weight' looks like a survey weight.*weight to weight.*weight to none"),
        ("name,job,town\n김민준,cook,Leeds\n이서연,nurse,York", "its country is not clear"),
    ],
)
def test_what_is_ambiguous_is_refused(personas, message):
    with pytest.raises(AuditError, match=message):
        study_of(personas)


def test_a_sheet_is_read_as_excel_shows_it_unless_part_is_hidden():
    book = openpyxl.Workbook()
    book.active.append(["id", "pay", "joined", "rooms"])
    book.active.append(["a", 50000, date(2025, 1, 5), 3])
    for name, number_format in (("B2", "$#,##0"), ("C2", "mm-dd-yy"), ("D2", "0.00")):
        book.active[name].number_format = number_format
    book.save("people.xlsx")
    assert texts_of("people.xlsx") == {"a": "pay: $50,000 | joined: 2025-01-05 | rooms: 3"}
    book.active.column_dimensions["B"].hidden = True
    book.save("people.xlsx")
    with pytest.raises(AuditError, match="column B is hidden"):
        study_of("people.xlsx")


def test_a_header_that_ends_in_a_colon_or_a_question_mark_is_still_the_age_or_the_sex():
    assert texts_of("Age:,Sex?,job\n12,F,pupil\n40,M,cook") == {"row-2": "sex: Male | age: 40 | job: cook"}


def test_a_file_that_is_partly_korean_is_refused_with_advice_that_works():
    mixed = "age,job,town,pet\n30,요리사,Leeds,cat\n40,교사,York,dog"
    with pytest.raises(AuditError, match="mixes Korean") as refusal:
        study_of(mixed)
    assert study_of(mixed, country=str(refusal.value).split()[-1].rstrip(".")).design.sample.country == "KR"


def test_one_korean_word_does_not_make_a_study_korean():
    design = study_of("p-one-korean-word.csv").design
    assert (design.instrument.language, design.sample.size) == ("en", 3)


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("A {sex} of {age}. Earns {income}. Votes.", "A Female of 37. Votes."),
        ("A {sex} of {age} who earns {income}.", "sex: Female | age: 37"),
    ],
)
def test_a_template_leaves_out_a_missing_value_and_counts_it(template, text):
    assert texts_of("p-empty-cell.csv", template=template)["2"] == text
    assert "1 in income" in str(study_of("p-empty-cell.csv", template=template).what_was_read)


def sent_by(server, personas, **values):
    study_of(personas, **server.route | {"tasks": "token", "check": False} | values).run()
    return [body["messages"][0]["content"] for body in server.bodies]


@pytest.mark.parametrize("weight", ["weight", "none"])
def test_no_model_sees_a_weight_or_the_answer(server, weight):
    values = {"questionnaire": CASES / "q-ideo.yml", "weight": weight}
    assert {text.split("\n\n")[1] for text in sent_by(server, "p-answer-key.csv", **values)} == {
        "sex: Male | age: 46",
        "sex: Female | age: 37",
    }
    with pytest.raises(AuditError, match="'ideo' is the answer to ideo"):
        study_of("p-answer-key.csv", template="A {ideo} voter.", **values)


def test_an_answer_is_known_by_its_questions_wording_and_only_while_it_is_asked():
    export = "ResponseId,Q7,travel_text\nResponse ID,Do you look after a relative?,Other\nR_1,Yes,Bike"
    assert texts_of(export, items="carer") == {"R_1": "Other: Bike"}
    assert texts_of(export, items="travel") == {"R_1": "Do you look after a relative?: Yes"}


@pytest.mark.parametrize(
    "export", ["id,What is your gender?,job\na,F,cook", "id,Q1,Q2\nID,What is your gender?,job\na,F,cook"]
)
def test_a_question_on_sex_is_not_answered_by_the_persona(export):
    Path("asked.yml").write_text("- {id: g, question: 'What is your gender?', options: [Man, Woman]}")
    assert texts_of(export, questionnaire="asked.yml") == {"a": "job: cook"}


def test_deleting_a_row_pays_for_nobody_again(server):
    paid = len(sent_by(server, "ResponseId,age\nR_1,30\nR_2,40\nR_3,50"))
    assert len(sent_by(server, "ResponseId,age\nR_2,40\nR_3,50")) == paid == 12


@pytest.mark.parametrize(
    ("personas", "values", "opening"),
    [
        ("p-country.csv", {}, "You are the following person."),
        ("age,country\n40,Germany", {}, "You are the following person, living in Germany."),
        ("age,country\n40,U.S.A.", {}, "You are the following person, living in the United States."),
        ("age,job\n40,cook", {"country": "Nigeria"}, "You are the following person, living in Nigeria."),
    ],
)
def test_the_prompt_never_contradicts_a_personas_country(server, personas, values, opening):
    assert {text.split("\n")[0] for text in sent_by(server, personas, **values)} == {opening}


def test_another_country_has_the_books_items_but_none_of_its_rates():
    from silicon_audit.references import reference

    study = Study("your-audit", model="simulated", country="Germany", n=3)
    assert set(study.readings["status"]) == {"ok"}
    assert "United States" not in str(study.what_was_read)
    assert "state:" not in study.what_was_read.prompts[0].system
    assert reference("Germany", "orient") is None
    with pytest.raises(AuditError, match="regions of KR or US"):
        Study("deliberation", model="simulated", personas="example", country="Germany", n=2, balanced=False)
    with pytest.raises(AuditError, match="live in Germany, but country is US"):
        study_of("age,country\n40,Germany", country="US")


def test_each_model_of_a_list_has_its_own_template(server):
    models = [server.route | {"label": "short", "template": "Aged {age}."}, server.route | {"label": "full"}]
    readings = study_of("age,sex\n40,F", model=models, tasks="controls", check=False).readings
    assert {body["messages"][0]["content"].split("\n\n")[1] for body in server.bodies} == {
        "Aged 40.",
        "sex: Female | age: 40",
    }
    assert readings.groupby("model")["item"].agg(set).to_dict() == {"short": {"over_50"}, "full": {"over_50", "woman"}}


def test_plan_shows_what_was_read_and_its_prompt_is_the_one_sent(server, capsys):
    Path("people.csv").write_text("id,age,job\na,30,cook\nb,12,pupil\nc,60,NA")
    files = {"personas": "people.csv", "questionnaire": CASES / "q.yml", "reference": CASES / "ref-by-age.csv"}
    assert main(["plan", *as_options(server.route | files)]) == 0
    shown = capsys.readouterr().out
    for line in ("2 personas from people.csv", "1 under 18", "1 in job", "choice: Car | Bus | On foot"):
        assert line in shown
    assert "carer, Yes: 55% (n 300), for age 50+: 1 of the personas" in shown
    Study("your-audit", server.route, files, tasks="token").run()
    assert any(
        "[system]\n{}\n[user]\n{}\n".format(*(m["content"] for m in body["messages"])) in shown
        for body in server.bodies
    )


WORDS = ("city", "state", "nurse, retired", 'says "hi"', "a; b", "x|y", "two\nlines", "Renée", "0", "Total", "name")


@settings(phases=[Phase.generate])  # shrinking takes half a minute
@given(
    jobs=st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(WORDS)), min_size=1, max_size=4),
    order=st.permutations(range(4)),
    separator=st.sampled_from(",;\t|"),
    saved_as=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252", "xlsx"]),
    titles=st.sampled_from([[], [["Panel"], []], [["Exported", "2025"]], [["Persona"]], [["Facts", "", "Work", ""]]]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    untidy=st.sets(st.sampled_from(["empty rows", "empty column", "quotes", "crlf", "header again", "no header"])),
)
def test_a_table_written_in_any_way_gives_that_table_or_a_refusal(
    jobs, order, separator, saved_as, titles, case, untidy
):
    assume(titles != [["Persona"]] or "no header" not in untidy)  # that is a table too, of one column
    table = [[f"p{i}", str(30 + i), *pair] for i, pair in enumerate(jobs)]
    header, *rows = [[row[i] for i in order] for row in [list(map(case, ("id", "age", "job", "home"))), *table]]
    rows = [*rows[:1], *[[]] * ("empty rows" in untidy), *[header] * ("header again" in untidy), *rows[1:]]
    grid = [
        row + [""] * ("empty column" in untidy) for row in [*titles, *[header] * ("no header" not in untidy), *rows]
    ]
    name = "people.xlsx" if saved_as == "xlsx" else "people.csv"
    if saved_as == "xlsx":
        book = openpyxl.Workbook()
        for row in grid:
            book.active.append(row)
        book.save(name)
    else:
        text, quoting = io.StringIO(), csv.QUOTE_ALL if "quotes" in untidy else csv.QUOTE_MINIMAL
        ending = "\r\n" if "crlf" in untidy else "\n"
        csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(grid)
        Path(name).write_bytes(text.getvalue().encode(saved_as))
    try:
        file = study_of(name).design.sample.file
    except AuditError:
        assert "no header" in untidy
        return
    read = [[str(file.row(p.id).get(column)) for column in ("uuid", "age", "job", "home")] for p in file.personas]
    assert read == table

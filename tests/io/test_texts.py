"""Tables of texts: how they are split, what their columns are taken for, and what is refused."""

import datetime
import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import mlviz
from mlviz import DataError
from mlviz.core import limits
from mlviz.io import ReadOptions, Upload, preview

TOPICS = ["invoice", "password", "parcel"] * 10
TEXTS = [f"please look at my {topic}, since it is wrong on day {day}" for day, topic in enumerate(TOPICS)]
FRAME = pd.DataFrame({"text": TEXTS, "label": TOPICS})


def csv(frame, name="t.csv", **options):
    return Upload(name, frame.to_csv(index=False, **options).encode())


def parquet(table, **options):
    pyarrow.parquet.write_table(table, content := io.BytesIO(), **options)
    return Upload("t.parquet", content.getvalue())


def labels_in(data):
    return [data.label_names[label] for label in data.labels.argmax(axis=1)]


@pytest.mark.parametrize(
    "text", ['# a heading\n% and "quotes", too', "# of items is wrong", '"Final notice" it said', "it's 5\" wide"]
)
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_text_stays_as_it_is_written(text, separator):
    frame = FRAME.assign(text=[*TEXTS[:5], text, *TEXTS[6:]])
    data = mlviz.load(csv(frame, sep=separator))
    assert (sorted(data.rows["text"]), data.questions) == (sorted(frame["text"]), [])


@pytest.mark.parametrize(
    "text", ["id,text\n1,'a, b'\n2,'b'\n", 'id,text\n1,"a, b"\n2,b\n', "id\ttext\n1\ta, b\n2\tb\n"]
)
def test_the_quotes_are_found(text, read_text):
    assert read_text(text).rows["text"].tolist() == ["a, b", "b"]


def test_two_separators_that_fit_are_asked_about(read_text):
    (question,) = read_text("ada;bo,cy\nbo;cy,di\n").questions[:1]
    assert list(question.choices.values()) == [{"separator": "semicolon"}, {"separator": "comma"}]


def test_a_quote_that_swallows_rows_is_asked_about(read_text):
    text = 'id\ttext\n1\t"one\n2\ttwo\n3\tthree"\n4\tone\n'
    data = read_text(text)
    assert data.n_nodes == 4 and "line 2" in data.questions[0].text
    assert read_text(text, quote="double").rows["text"].tolist() == ["one\n2\ttwo\n3\tthree", "one"]


def test_texts_and_labels_with_spaces_come_one_a_line(read_text):
    data = read_text("\n".join(TEXTS), "\n".join(f"my {topic}" for topic in TOPICS), kind="texts")
    assert (labels_in(data), data.questions) == ([f"my {topic}" for topic in TOPICS], [])


def test_most_texts_may_lack_their_label_and_one_its_text():
    frame = FRAME.assign(label=FRAME["label"][:9])
    assert mlviz.load(csv(frame, header=False, sep="\t")).known.sum() == 9
    assert mlviz.load(csv(FRAME.assign(text=["", *TEXTS[1:]]))).n_nodes == 30


def test_every_kind_leads_back_to_texts():
    file = Upload("t.csv", b"a,b\n" + b"x,red apples\ny,ripe pears\n" * 8)
    options = {"header": True}
    for kind in ("links", "memberships", "matrix", "neighbors", "table", "texts"):
        options |= preview(file, options=ReadOptions(**options)).reading_as(kind)
    data = mlviz.load(file, **options | {"label_columns": "a"})
    assert (data.text_columns, data.label_names, data.is_network) == (["b"], ["x", "y"], False)


def test_a_training_and_a_test_set_are_one_table():
    train, test = FRAME[:20].assign(id=range(20)), FRAME[20:][["text"]].assign(id=range(10))
    data = mlviz.load([csv(train, "train.csv"), csv(test, "test.csv")])
    assert (data.n_nodes, data.questions) == (30, [])
    assert data.known.tolist() == (data.rows["split"] == "train").tolist()
    with pytest.raises(DataError, match=r"other\.csv: its columns differ .* 'body'"):
        mlviz.load([csv(FRAME), csv(FRAME.rename(columns={"text": "body"}), "other.csv")])


def test_a_folder_of_parts_is_one_table(tmp_path):
    FRAME.to_parquet(tmp_path / "parts", partition_cols=["label"], index=False)
    (tmp_path / "parts" / "_SUCCESS").touch()
    assert mlviz.load(tmp_path / "parts").scores_digest == mlviz.load(csv(FRAME)).scores_digest


def test_vectors_stand_beside_a_table():
    vectors = np.random.default_rng(0).random((30, 4))
    np.save(content := io.BytesIO(), vectors)
    data = mlviz.load(csv(FRAME.assign(id=range(30, 0, -1))), attributes=Upload("v.npy", content.getvalue()))
    assert data.features[:, :4].toarray() == pytest.approx(vectors[::-1])


def test_the_options_of_a_survey_question_are_its_labels(read_text):
    header = "Respondent ID,Collector ID,Why?,Which?,\n,,Open-Ended Response,red,blue\n"
    rows = "".join(f'{n},5,"{text}",{"red" * (n % 2)},{"blue" * (n % 3 > 0)}\n' for n, text in enumerate(TEXTS))
    data = read_text(header + rows, label_columns="Which?")
    assert (data.label_names, data.labels.sum(axis=0).tolist()) == (["blue", "red"], [20, 15])
    assert (data.n_nodes, data.n_column_features, data.questions) == (30, 0, [])


def test_commas_that_never_part_an_option_stay_in_it():
    answers = ["Yes, often", "Art, Yes, often", "Law, Art", "Yes, often, Law", "Law"] * 6
    data = mlviz.load(csv(FRAME.assign(label=answers)))
    assert data.label_names == ["Art", "Law", "Yes, often"] and len(data.questions) == 1


def test_a_single_choice_keeps_its_comma():
    data = mlviz.load(csv(FRAME.assign(label=["Yes, often", "Yes, rarely", "No"] * 10)))
    assert data.label_names == ["No", "Yes, often", "Yes, rarely"]


def test_label_studio_has_a_row_for_each_annotator():
    def annotation(who, topic, **more):
        result = {"from_name": "topic", "type": "choices", "value": {"choices": [topic]}}
        return {"completed_by": who, "result": [result], **more}

    tasks = [
        {"id": n, "data": {"text": text}, "annotations": [annotation(who, topic) for who in (1, 2)]}
        for n, (text, topic) in enumerate(zip(TEXTS, TOPICS, strict=True))
    ]
    tasks[0]["annotations"].append(annotation(3, "parcel"))
    tasks[1]["annotations"] = [annotation(1, "parcel", was_cancelled=True)]
    file = Upload("project.json", json.dumps(tasks).encode())
    (question,) = mlviz.load(file).questions
    data = mlviz.load(file, **question.choices["Take the commonest"])
    assert (data.labels[0].tolist(), data.known[1], data.known.sum()) == ([True, False, False], False, 29)
    assert data.n_column_features == 0


@pytest.mark.parametrize(
    "columns",
    [
        {"Key": "id", "Item Type": "kind", "Title": "text", "Manual Tags": "label", "Date Added": "junk"},
        {"Issue key": "id", "Issue Type": "kind", "Summary": "text", "Labels": "label", "Status": "junk"},
        {"UT": "id", "DT": "kind", "TI": "text", "WC": "label", "SC": "label"},
    ],
    ids=["Zotero", "Jira", "Web of Science"],
)
def test_a_known_table_is_read_without_a_question(columns):
    frame = FRAME.assign(id=[f"K{n}" for n in range(30)], kind=["p", "q"] * 15, junk=["u", "v"] * 15)
    data = mlviz.load(csv(pd.DataFrame({name: frame[column] for name, column in columns.items()})))
    assert (labels_in(data), data.n_column_features, data.questions) == (TOPICS, 2, [])


def test_web_of_science_as_plain_text(read_text):
    records = "".join(f"PT J\nTI {TEXTS[n]}\nWC {TOPICS[n]}\nUT WOS:{n}\nER\n\n" for n in range(30))
    assert labels_in(read_text(f"FN Clarivate\nVR 1.0\n{records}EF\n")) == TOPICS


def test_hugging_faces_classes_keep_their_names():
    names = {"feature": {"_type": "ClassLabel", "names": ["zero", "one"]}, "_type": "Sequence"}
    table = pa.table({"text": TEXTS[:3], "moods": [[0, 1], [1], [-1]]})
    table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": {"moods": names}}})})
    data = mlviz.load(parquet(table), id_column="none")
    assert data.table()["labels"].tolist() == ["one|zero", "one", ""] and not data.known[2]


def test_sparks_last_day_stays_in_the_year_9999():
    days = pa.array([datetime.datetime(9999, 12, 31), datetime.datetime(2020, 1, 1)], pa.timestamp("us"))
    file = parquet(
        pa.table({"id": ["a", "b"], "until": days, "label": ["x", "y"]}), use_deprecated_int96_timestamps=True
    )
    assert mlviz.load(file).rows["until"].dt.year.tolist() == [9999, 2020]


@pytest.mark.parametrize(
    ("zone", "time"), [("UTC+02:00", "08:00"), ("GMT-3", "13:00"), ("UTC+5:30", "04:30"), ("EST", "15:00")]
)
def test_times_are_in_utc(zone, time):
    data = mlviz.load(csv(FRAME.assign(sent=f"2024-03-01 10:00 {zone}")))
    assert set(data.rows["sent"].dt.strftime("%H:%M")) == {time}


@pytest.mark.parametrize("numbers", [np.arange(90), np.arange(90)[::-1] * 7 + 1000], ids=["gapless", "falling"])
def test_a_row_number_is_left_out_until_it_is_asked_for(numbers):
    noise = np.random.default_rng(0).random(90)
    file = csv(pd.DataFrame({"noise": noise, "n": numbers, "label": np.repeat(["a", "b", "c"], 30)}))
    data = mlviz.load(file)
    (question,) = data.questions
    assert data.feature_names == ["noise"]
    assert mlviz.load(file, **question.choices["Use as evidence"]).feature_names == ["noise", "n"]


def test_a_text_that_only_known_rows_have_is_left_out():
    known = np.arange(30) < 15
    frame = FRAME.assign(label=FRAME["label"][known], comment=("solved as " + FRAME["label"])[known])
    data = mlviz.load(csv(frame))
    assert data.text_columns == ["text"] and "'comment' is filled only where" in data.questions[0].text


def test_ids_that_match_by_chance_are_named_as_a_cause():
    network = mlviz.generate(n_nodes=400, seed=1)
    links = network.adjacency.tocoo()
    frame = pd.DataFrame({"source": links.row, "target": links.col})

    def said(numbers):
        labels = {
            number: [f"l{label}" for label in np.flatnonzero(row)]
            for number, row in zip(numbers, network.labels, strict=True)
        }
        data = mlviz.load(frame, labels)
        return " ".join([*data.notes, *(question.text for question in data.questions)])

    assert "by chance" not in said(range(400))
    assert "by chance" in said(np.random.default_rng(0).permutation(400))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "id,text\n1," + "word " * 300, "line 2.* in a cell; the limit is 1,000"),
        ("t.csv", 'id,text\n1,"' + "word, " * 300 + '"', "line 2.* the limit is 1,000"),
        ("t.json", json.dumps([{"text": "word " * 300}]), "in a cell; the limit is 1,000"),
        ("t.json", json.dumps([{"text": "a", "v": [1] * 600}]), "too long; the limit is 1,000"),
        ("t.json", '[{"text": "a", "v": ' + "[" * 51 + "]" * 51 + "}]", "nested too deeply; the limit is 50"),
        ("t.json", "[" * 100_000, "nested too deeply"),
        ("t.gml", "graph [ " + "a [ " * 5000, "nested too deeply"),
        ("t.json", json.dumps([{"text": "half \ud83d"}]), "lone surrogate"),
        ("t.csv", 'text,label\na b,"[""\\ud800""]"\n', "lone surrogate"),
        ("t.csv", "id,text\n1,a\n" + "2,b\n" * 200 + "\0\0", "NUL characters"),
        ("t.bib", "@article{a,\n title={b}\n}", "BibTeX is not read"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_refused(name, text, message, read_text, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, limits.CELL, 1000)
    with pytest.raises(DataError, match=message) as refusal:
        read_text(text, name=name)
    assert str(refusal.value).encode().startswith(name.encode())


def test_a_surveys_checkbox_question_is_offered_whole():
    header = "Respondent ID,Collector ID,Why?,Which?,,\n,,Open-Ended Response,invoice,password,parcel\n"
    ticks = {"invoice": "invoice,,", "password": ",password,", "parcel": ",,parcel"}
    rows = [f'{row},7,"{text}",{ticks[topic]}\n' for row, (text, topic) in enumerate(zip(TEXTS, TOPICS, strict=True))]
    with pytest.warns(mlviz.QuestionWarning):
        data = mlviz.load(Upload("survey.csv", (header + "".join(rows)).encode()))
    offered = [each.get("label_columns") for question in data.questions for each in question.choices.values()]
    assert ("Which?: invoice", "Which?: password", "Which?: parcel") in offered


@pytest.mark.parametrize("header", ["", "label\ttext\n"])
def test_bare_lines_are_the_only_text_of_a_model_or_a_project(header, tmp_path):
    rows = "".join(f"{topic}\t{text}\n" for text, topic in zip(TEXTS, TOPICS, strict=True))
    data = mlviz.load(Upload("old.txt", (header + rows).encode()), label_columns="label" if header else "column 1")
    new = Upload("new.txt", b"Please look, my invoice is wrong\nWhere is my parcel\nMy password is wrong\n")
    assert mlviz.fit(data, check=False).predict(new).table()["labels"].tolist() == ["invoice", "parcel", "password"]
    project = mlviz.Project.create(tmp_path / "work.mlviz", data)
    assert len(project.add(new).added) == project.data.unknown.sum() == 3

"""Values are compared as values, and an implausible result is asked about."""

import io
import zipfile

import numpy as np
import openpyxl
import pytest
import scipy.io

import mlviz
from mlviz import DataError
from mlviz.io import Upload, preview
from tests.io.test_field_files import INPUTS

RING = "source,target\n" + "".join(f"{node},{(node + 1) % 20}\n" for node in range(20))


def rows(header, row, count=20):
    return header + "\n" * bool(header) + "".join(f"{row(n)}\n" for n in range(count))


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(f"{name}.csv", text)
    return content.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("links", "ids"),
    [
        ("7.0,8\n8.0,1e+05\n", ["7", "8", "100000"]),
        ("7.000e+00,1.2e+01\n", ["7", "12"]),
        ("007,7\n7,8\n", ["7", "8", "007"]),
        ("10.1,10.10\n10.10,3\n", ["3", "10.1", "10.10"]),
        ("2310009E13,2310009E14\n", ["2310009E13", "2310009E14"]),
        ("1234567890123456789.0,1234567890123456788\n", ["1234567890123456788", "1234567890123456789"]),
        ("250.0,401.0\n3.5,250.0\n3.5,401.0\n", ["250.0", "3.5", "401.0"]),
    ],
)
def test_whole_numbers_have_one_spelling_and_codes_survive(links, ids, read_text):
    data = read_text(f"source,target\n{links}", f"id,label\n{links.split(',')[0]},a\n")
    assert (data.node_ids, data.known.sum(), data.questions) == (ids, 1, [])


ATTRIBUTES = rows("id,size", lambda n: f"{n},{n / 8}")
JUDGED = rows("id,label,rater", lambda n: f"{n // 3},{'ab'[n in (2, 3, 4)]},r{n % 3}", 30)


@pytest.mark.parametrize(
    ("files", "cause", "answer", "outcome"),
    [
        (["from,to\n250,1\n250.0,2\n"], "'250.0' and '250'", "They are the same", lambda d: d.n_nodes == 3),
        ([RING, "id,label\n0,250\n1,250.0\n"], "almost alike", "Merge them", lambda d: d.label_names == ["250"]),
        (
            [RING, None, rows("id,code", lambda n: f"{n},{('10.1', '10.10', '3')[n % 3]}")],
            "read as one number",
            "Codes",
            lambda d: d.feature_names == ["code=3", "code=10.1", "code=10.10"],
        ),
        (
            ["from,to\nAda,bo\nada,cy\n", "id,label\nAda,x\nada,y\n"],
            "'ada' and 'Ada'",
            "They are the same",
            lambda d: d.n_nodes == 3 and d.labels[0].all(),
        ),
        ([RING, rows("id,label", lambda n: f"{n},")], "gives no node a label", None, None),
        ([RING, rows("id,a,b", lambda n: f"{n % 2},{n % 2},1")], "20 rows give only 2 nodes", None, None),
        (
            [RING, rows("id,label", lambda n: f"{n},{n * 37}")],
            "20 different",
            "They are no labels",
            lambda d: not d.n_labels,
        ),
        ([RING, JUDGED], "2 nodes disagree", "Take the commonest", lambda d: d.labels[:2, 1].tolist() == [0, 1]),
        ([RING, JUDGED], "2 nodes disagree", "Take the last row", lambda d: d.labels[:2, 1].tolist() == [1, 0]),
        (
            ["author_id,paper_id\n0,1\n1,1\n"],
            "the same node",
            "They are a member and a group",
            lambda d: d.n_nodes == 2,
        ),
        (
            [RING, rows("id,won,f,m", lambda n: f"{n},{int(n % 3 == 0)},{n % 2},{1 - n % 2}")],
            "which 0/1 columns",
            "'won'",
            lambda d: d.label_names == ["won"],
        ),
        ([RING, "id,a,b\n0,1,\n1,0,1\n"], "neither 0 nor 1 in 'b'", "It means no", lambda d: d.lacks[0, 1]),
        ([RING, "id,label\n0,#N/A\n1,a\n"], "'#N/A' in the column 'label'", None, None),
        (
            [zipped(edges=RING, sizes=ATTRIBUTES)],
            "'sizes.csv' is not used",
            "'sizes.csv' holds the attributes",
            lambda d: d.feature_names == ["size"],
        ),
        (
            [workbook(edges=RING, nodes=ATTRIBUTES)],
            "'nodes' is not used",
            "'nodes' holds the attributes",
            lambda d: d.feature_names == ["size"],
        ),
        (
            [{"x": np.eye(5, 3), "pairs": np.array([[0, 1, 2], [1, 2, 3]])}],
            "'pairs' is not used",
            "'pairs' holds the links",
            lambda d: d.n_links == 3,
        ),
        (["from,to\nJosé_K,a\nJose K,b\n"], "different nodes", "They are the same", lambda d: d.n_nodes == 3),
        ([RING, "id,tags\n0,a\n1,b\n2,a_b\n"], "looks like a list", "Split at '_'", lambda d: d.n_labels == 2),
        ([rows("id,x,y", lambda n: f"r{n},{n / 8},{n % 3}")], "None is assumed", "'y'", lambda d: d.n_labels == 3),
        (
            [RING, rows("id,label", lambda n: f"{n % 19},{'abcd'[n % 4]}")],
            "disagree, as for '0'",
            "Take the commonest",
            lambda d: not d.known[0],
        ),
        (["id,x,kind\na,.5,p\nb,.7,p\nc,.1,q\n"], "None is assumed", "'kind'", lambda d: d.label_names == ["p", "q"]),
    ],
)
def test_an_implausible_result_is_asked_about(files, cause, answer, outcome, read_text):
    data = read_text(*files)
    (question,) = data.questions
    assert cause in question.text
    confirmed = read_text(*files, **next(iter(question.choices.values())))
    assert (confirmed.scores_digest, confirmed.questions) == (data.scores_digest, [])
    if answer:
        answered = read_text(*files, **question.choices[answer])
        assert outcome(answered) and not answered.questions


@pytest.mark.parametrize(
    "files",
    [
        ["user_id,friend_id\n0,1\n1,2\n"],
        ["user_id,item_id\nu0,i1\nu1,i1\n"],
        [RING, rows("id,label", lambda n: f"{n // 3},{'abc'[n % 3]}", 60)],
        [RING, rows("id,a,b,c", lambda n: f"{n},{int(n % 3 == 0)},{int(n % 3 == 1)},{int(n % 3 == 2)}")],
        [RING, "id,a,b\n0,x,\n1,,x\n"],
        ["id,x,y\na,.5,1.5\nb,.7,2.5\n"],
        [zipped(edges=RING, labels="id,label\n0,a\n", nodes=rows("", str))],
    ],
)
def test_a_clean_file_raises_no_question(files, read_text):
    assert read_text(*files).questions == []


@pytest.mark.parametrize("pack", [str, lambda text: workbook(edges=text)])
def test_a_spreadsheet_error_is_refused_only_where_it_is_used(pack, read_text):
    links = pack("from,to,weight\na,b,2\nb,c,#DIV/0!\n")
    with pytest.raises(DataError, match=r"(line|row) 3: '#DIV/0!'"):
        read_text(links)
    assert read_text(links, error_cells="skip").n_links == 1 and read_text(links, weight_column="none").n_links == 2
    with pytest.raises(DataError, match="'#REF!' in the column 'label'"):
        read_text(RING, pack("id,label\n0,a\n1,#REF!\n"))


def test_libreoffices_error_cell_is_seen(read_text):
    error = b'"string" office:string-value="" calcext:value-type="error"><text:p>#REF!'
    with zipfile.ZipFile(INPUTS / "links.ods") as book, zipfile.ZipFile(copy := io.BytesIO(), "w") as changed:
        for name in book.namelist():
            changed.writestr(name, book.read(name).replace(b'"float" office:value="1"><text:p>1', error))
    with pytest.raises(DataError, match="row 2: '#REF!'"):
        read_text(copy.getvalue())


def test_an_error_in_an_old_excel_file_is_seen(read_text):
    content = bytearray((INPUTS / "links.xls").read_bytes())
    at = content.rindex(b"\xbd\x00\x18\x00")  # the last row's numbers become the error #DIV/0!
    content[at : at + 2], content[at + 10 : at + 12] = b"\x05\x02", b"\x07\x01"
    with pytest.raises(DataError, match="'#DIV/0!'"):
        read_text(bytes(content))


@pytest.mark.parametrize("start", ["", "label\n", "# classes\n"])
@pytest.mark.parametrize("names", ["01", ("oak", "elm")])
def test_a_blank_line_is_an_unknown_node(start, names, read_text, labels_of):
    lines = rows("", lambda n: "" if n in (0, 5, 19) else names[n % 2])
    assert labels_of(read_text(RING, start + lines)) == {str(n): {names[n % 2]} for n in range(1, 19) if n != 5}


def test_a_node_that_only_the_attributes_have_is_handed_over(read_text):
    nodes = rows("id,size,label", lambda n: f"{n},{n % 7 / 8},{'ab'[n % 2] * (n < 20)}", 50)
    data = read_text(RING, "".join(nodes.splitlines(keepends=True)[:21]), nodes)
    assert mlviz.hand_over(data, "wvrn")["node"].tolist() == list(map(str, range(50))) and not data.questions
    assert any("30 ids not in edges.csv kept" in note for note in data.notes)
    assert not any("not used" in note for note in data.notes)


def test_fortrans_exponent_in_matrix_market(read_text):
    content = "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1.5D+02\n"
    assert read_text(content).adjacency[0, 1] == 150


@pytest.mark.parametrize(("late", "early"), [("10", "9"), ("2021-01-01", "2020-12-31")])
def test_a_dynamic_attribute_has_its_latest_value(late, early, read_text):
    content = f"""<gexf><graph mode="dynamic"><attributes class="node"><attribute id="0" title="class"/></attributes>
    <nodes><node id="a"><attvalues><attvalue for="0" value="new" start="{late}"/>
    <attvalue for="0" value="old" start="{early}" end="{late}"/></attvalues></node><node id="b"/></nodes>
    <edges><edge source="a" target="b"/></edges></graph></gexf>"""
    assert read_text(content).label_names == ["new"]


def test_arff_keeps_its_nominal_values_and_dates(read_text):
    content = "@relation '-C -1'\n@attribute s {-1,0,1}\n@attribute a {x,y}\n@attribute d date 'dd/MM/yyyy'\n"
    data = read_text(content + "@attribute c {p,q}\n@data\n-1,x,02/01/2020,p\n0,y,?,q\n1,x,03/01/2020,p\n1,y,?,q\n")
    assert data.feature_names == ["s=-1", "s=0", "s=1", "a=x", "a=y", "d"] and data.rows["d"][0].day == 2


def test_matlab_may_count_its_edge_index_from_1(read_text, links_of):
    scipy.io.savemat(content := io.BytesIO(), {"edge_index": [[1.0, 2, 1], [2, 3, 4]], "y": [0, 1, 1, 0]})
    data = read_text(content.getvalue())
    assert (set(links_of(data)), data.n_labels) == ({("1", "2"), ("2", "3"), ("1", "4")}, 2)


@pytest.mark.parametrize(
    ("column", "kind"), [("n", "category"), ("n", "text"), ("n", "list"), ("about", "category"), ("zip", "number")]
)
def test_a_column_takes_the_type_that_it_is_given(column, kind):
    file = Upload(
        "t.csv",
        rows("id,n,zip,about,label", lambda n: f"r{n},{n},00{n % 3},it is number {n} of all the rows,a").encode(),
    )
    before = preview(file)
    after = preview(file, options=mlviz.io.ReadOptions(**before.typing(before.files[0], column, kind)))
    assert before.files[0].types[column] != kind == after.files[0].types[column]
    assert mlviz.core.columns.column_type(after.dataset.rows[column]) == kind

"""Files of each format, made and read back by other programs: openpyxl, duckdb, and Python's own modules."""
import bz2
import csv
import datetime
import gzip
import json
import lzma
import sqlite3
import subprocess
import zipfile

import openpyxl

import harness
from scripted_provider import completion

TABLE = "text,n\n" + "".join(f"row {index},{index}\n" for index in range(3000))


class Formats(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.asked, self.reply = [], "fine"
        self.scripted_provider(lambda call: self.asked.append(call.user) or completion(self.reply))
        self.write_machine("map.mkl", harness.map_machine(prompt="Label {{item.text}}"))

    def run_on(self, path, *flags, **options):
        return self.mkfan("run", "map.mkl", "--input", f"items={path}", "--budget", "auto", *flags, **options)

    def items_of(self, path, *flags, **options):
        self.last = self.run_on(path, "--output", "out.jsonl", *flags, **options)
        return [row["item"] for row in self.read_rows("out.jsonl")]

    def assert_refused(self, path, *phrases, flags=(), **options):
        self.asked.clear()
        self.assert_says(self.run_on(path, *flags, exits=2, **options), *phrases)
        self.assertEqual(self.asked, [])


class Compressed(Formats):
    PACKERS = {"gz": gzip.compress, "xz": lzma.compress, "bz2": bz2.compress,
               "zst": lambda plain: subprocess.check_output(["zstd", "-c"], input=plain)}

    def test_each_reads_as_the_plain_file_also_in_several_members(self):
        for suffix, pack in self.PACKERS.items():
            self.write(f"in.csv.{suffix}", pack(b"text\na\n") + pack(b"b\n"))
            self.assertEqual(self.items_of(f"in.csv.{suffix}"), [{"text": "a"}, {"text": "b"}], suffix)

    def test_one_that_is_cut_short_or_changed_is_refused(self):
        for suffix, pack in self.PACKERS.items():
            packed = pack(TABLE.encode())
            for damaged in packed[:len(packed) // 2], packed[:-1], packed[:-7] + b"\x55\xAA" + packed[-5:]:
                self.write(f"in.csv.{suffix}", damaged)
                self.assert_refused(f"in.csv.{suffix}", f"in.csv.{suffix}", "damaged")

    def test_a_row_that_expands_past_the_limit_is_refused(self):
        self.write("in.jsonl.gz", gzip.compress(b"x" * (64 << 20), compresslevel=1))
        self.assert_refused("in.jsonl.gz", "larger than 16 MiB")

    def test_an_output_is_compressed(self):
        self.write("in.csv", "text\na\n")
        self.run_on("in.csv", "--output", "out.csv.gz")
        self.assertEqual(gzip.decompress((self.dir / "out.csv.gz").read_bytes()),
                         b"text,output,status,error\na,fine,ok,\n")

    def test_a_pipe_has_the_format_that_is_named(self):
        self.assertEqual(self.items_of("-", "--input-format", "tsv", stdin=b'n\ttext\n1\t"a" b\n'),
                         [{"n": "1", "text": '"a" b'}])


class Csv(Formats):
    def test_a_byte_order_mark_goes_back_and_guarded_cells_are_counted(self):
        self.write("in.csv", "\ufefftext\r\nCittà\r\n")
        self.reply = "=1+1"
        self.assert_says(self.run_on("in.csv", "--output", "out.csv", "--run-id", "job"), "1 cell got a leading '")
        self.assertEqual((self.dir / "out.csv").read_text(), "\ufefftext,output,status,error\nCittà,'=1+1,ok,\n")
        self.mkfan("rows", "job", "--output", "out.csv", "--raw-cells")
        with open(self.dir / "out.csv", encoding="utf-8-sig") as table:
            self.assertEqual(next(csv.DictReader(table))["output"], "=1+1")


class Sqlite(Formats):
    def setUp(self):
        super().setUp()
        database = sqlite3.connect(self.dir / "in #1.db")
        database.executescript('''
            create table "a""; drop table b" (text, n, x, raw); create table b (text); create index by_text on b (text);
            insert into "a""; drop table b" values ('007', 7, 1.5, x'00ff'), ('é', null, null, null);
            insert into b values ('z'), ('a'); create view v as select * from b where text = 'a';''')
        database.close()

    def test_rows_keep_their_types_and_order_and_the_name_is_data(self):
        self.assertEqual(self.items_of('in #1.db#a"; drop table b'),
                         [{"text": "007", "n": 7, "x": 1.5, "raw": "00ff"},
                          {"text": "é", "n": None, "x": None, "raw": None}])
        self.assertEqual(self.items_of("in #1.db#B"), [{"text": "z"}, {"text": "a"}])
        self.assertEqual(self.items_of("in #1.db#v"), [{"text": "a"}])

    def test_refusals_name_the_cause(self):
        self.assert_refused("in #1.db", "more than one table", "#b")
        self.assert_refused("in #1.db#c", "no table 'c'")
        self.assert_refused("none.db#b", "No such file")
        self.write("bad.db", "x" * 5000)
        self.assert_refused("bad.db", "damaged")


class Parquet(Formats):
    def duckdb(self, query):
        printed = subprocess.check_output(["duckdb", "-json", "-c", query], cwd=self.dir, text=True)
        return json.loads(printed or "[]")

    def test_columns_go_back_with_their_types_and_values(self):
        self.duckdb('''copy (select 'é "x"' as text, 1.10::decimal(5, 2) as "it's ""p""", 2::tinyint as small,
            12345678901234567890.123456789::decimal(38, 9) as wide, date '2026-03-04' as day, 0.1::float as single,
            timestamp '2026-03-04 05:06:07.891' as seen, timestamptz '2026-03-04 05:06:07+02' as zoned,
            [1, null] as many,
            {a: 'b'} as nested, map {'k': 1} as pairs, '\\xFF\\x00'::blob as raw, 18446744073709551615::ubigint as big,
            null::int as absent) to 'in.parquet' ''')
        (self.dir / "in.parquet").rename(self.dir / "o'dd [*].parquet")
        self.reply = "7"
        self.run_on("o'dd [*].parquet", "--output", "out.parquet")
        (self.dir / "o'dd [*].parquet").rename(self.dir / "in.parquet")
        kept = "select * exclude (output, status, error) from 'out.parquet'"
        self.assertEqual(self.duckdb(f"describe {kept}"), self.duckdb("describe from 'in.parquet'"))
        self.assertEqual(self.duckdb(f"{kept} except from 'in.parquet'"), [])
        self.assertEqual(self.duckdb("select output, status, error from 'out.parquet'"),
                         [{"output": "7", "status": "ok", "error": None}])

    def test_other_columns_get_the_type_that_holds_their_values(self):
        self.write("in.jsonl", '{"text": "a", "i": 1, "x": 1, "b": true, "m": 1}\n'
                               '{"text": "b", "i": null, "x": 0.5, "b": false, "m": [2]}\n')
        self.run_on("in.jsonl", "--output", "out.parquet")
        types = {each["column_name"]: each["column_type"] for each in self.duckdb("describe from 'out.parquet'")}
        self.assertEqual([types[name] for name in "ixbm"], ["BIGINT", "DOUBLE", "BOOLEAN", "VARCHAR"])
        self.assertEqual([item["m"] for item in self.items_of("out.parquet")], ["1", "[2]"])

    def test_a_damaged_file_and_a_missing_program_are_refused(self):
        self.duckdb("copy (select 'a' as text from range(5000)) to 'in.parquet'")
        self.assertEqual(len(self.items_of("in.parquet", "--limit", 2)), 2)
        self.assert_refused("in.parquet", "pip install duckdb-cli", env={"PATH": str(self.home)})
        self.write("in.csv", "text\na\n")
        self.assert_refused("in.csv", "duckdb", flags=("--output", "out.parquet"), env={"PATH": str(self.home)})
        self.write("in.parquet", (self.dir / "in.parquet").read_bytes()[:-9])
        self.assert_refused("in.parquet", "in.parquet", "damaged")


class Workbooks(Formats):
    def save(self, *rows, **formats):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cell, code in formats.items():
            book.active[cell].number_format = code
        book.save(self.dir / "in.xlsx")
        return book

    def test_cells_read_as_the_sheet_shows_them_and_go_back_with_their_types(self):
        header = ["Text", "Zip", "Day", "Seen", "Share", "Count", "Paid", "Gap", "Phone"]
        row = ["Città\nb", 501, datetime.datetime(2026, 3, 4), datetime.datetime(2026, 3, 4, 5, 6), 0.25, 3, True,
               None, "+44"]
        self.save(["Export"], [], header, row, B4="00000", E4="0%")
        self.assertEqual(list(self.items_of("in.xlsx")[0].values()),
                         ["Città\nb", "00501", "2026-03-04", "2026-03-04T05:06:00", "25%", 3, True, None, "+44"])
        self.run_on("in.xlsx", "--output", "out.xlsx")
        row[1] = "00501"
        self.assertEqual(list(openpyxl.load_workbook(self.dir / "out.xlsx").active.values),
                         [(*header, "output", "status", "error"), (*row, "fine", "ok", None)])

    def test_all_text_is_text(self):
        texts = ["=1+1", "007", "<r><t>x</t></r>", "a_x000D_b", "a\0\x01\rb", "\uffff", " padded ", "<&>"]
        self.write("in.jsonl", "".join(json.dumps({"text": each, "id": 2 ** 60}) + "\n" for each in texts))
        self.run_on("in.jsonl", "--output", "out.xlsx")
        self.assertEqual({row[0].data_type for row in openpyxl.load_workbook(self.dir / "out.xlsx").active.rows}, {"s"})
        self.assertEqual([(item["text"], item["id"]) for item in self.items_of("out.xlsx")],
                         [(each, str(2 ** 60)) for each in texts])

    def test_a_text_that_no_cell_holds_is_not_cut(self):
        self.save(["text"], ["a"])
        self.reply = "x" * 40_000
        self.assert_says(self.run_on("in.xlsx", "--output", "out.xlsx", exits=1), "32,767", "the run is stored")
        self.assertFalse((self.dir / "out.xlsx").exists())

    def test_no_sheet_is_skipped_in_silence(self):
        book = self.save(["text"], ["a"])
        book.create_sheet("Empty", 0)
        for row in ["text"], ["b"]:
            (book["March #2"] if "March #2" in book else book.create_sheet("March #2")).append(row)
        book.save(self.dir / "in.xlsx")
        self.assertEqual(self.items_of("in.xlsx"), [{"text": "a"}])
        self.assert_says(self.last, "and not: March #2")
        self.assertEqual(self.items_of("in.xlsx#march #2"), [{"text": "b"}])
        self.assert_refused("in.xlsx#April", "no sheet 'April'", "#March #2")
        self.assert_refused("in.xlsx#March #2", "would replace this input", flags=("--output", "in.xlsx"))

    def test_what_cannot_be_read_is_refused(self):
        self.save(["text"], ["=A1"])
        self.assert_refused("in.xlsx", "never computed")
        self.save(["text"], ["a"])
        whole = (self.dir / "in.xlsx").read_bytes()
        with zipfile.ZipFile(self.dir / "in.xlsx") as sound, zipfile.ZipFile(self.dir / "entity.xlsx", "w") as other:
            for name in sound.namelist():
                other.writestr(name, b"<!DOCTYPE a [<!ENTITY b 'c'>]><a/>" if "sheet1" in name else sound.read(name))
        self.assert_refused("entity.xlsx", "DOCTYPE")
        for damaged in whole[:len(whole) // 2], b"\xD0\xCF\x11\xE0" + bytes(600), b"":
            self.write("in.xlsx", damaged)
            self.assert_refused("in.xlsx", "in.xlsx", "damaged, cut short or encrypted")

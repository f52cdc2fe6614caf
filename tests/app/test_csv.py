#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Each ordinary form of a CSV file gives the clean file's result, or a message with the cause."""

import csv
import unittest
from pathlib import Path

import numpy as np
import pandas as pd
from tool import ToolTest, parse_model, save_model

RUN = "--test=inference_ordered --filelist="
COPY = "g (float[N,3] x) => (float[N,3] y) { y = Identity(x) }"
VALUES = np.float32([[1.5, 20, -3e-5], [np.nan, np.inf, 1234.5]])
ROWS = "1.5,20,-3e-5\nNaN,Infinity,1234.5\n"
CLEAN = "rate,flow bytes,gap\n" + ROWS


class CsvTest(ToolTest):
    def setUp(self):
        super().setUp()
        save_model("nameless", COPY)
        save_model("named", COPY, features=["rate", "flow bytes", "gap"])

    def check_all_read_as(self, model, texts, expected):
        for i, text in enumerate(texts):
            Path(f"{i}.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        lists = " ".join(f"--filelist={model},{i}.csv,{i}.npy" for i in range(len(texts)))
        self.passes("--test=inference_ordered " + lists)
        for i, text in enumerate(texts):
            with self.subTest(text):
                self.assert_same(np.load(f"{i}.npy"), expected)

    def check_refusals(self, model, cases):
        for text, message in cases.items():
            with self.subTest(text):
                Path("x.csv").write_text(text)
                self.fails(f"{RUN}{model},x.csv", message)


class Reading(CsvTest):
    def test_forms_of_any_model(self):
        frame = pd.DataFrame(VALUES, columns=["rate", "flow bytes", "gap"])
        texts = [
            CLEAN,
            ROWS,
            ROWS.strip(),
            CLEAN.replace(",", ";"),
            CLEAN.replace(",", "\t"),
            CLEAN.replace(",", " , "),
            CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r"),
            CLEAN.replace("\n", "\n \n\n"),
            CLEAN.replace("\n", ",\n"),
            ROWS.replace("\n", ",\n"),
            ROWS.replace(",", ";").replace(".", ","),
            CLEAN.replace("NaN", ""),
            CLEAN.replace("NaN", "#N/A").replace("20", "0x14"),
            CLEAN + ",,\n,,\n",
            CLEAN.replace("\nNaN", "\nrate,flow bytes,gap\nNaN"),
            "Flows of Monday,,\n,,\n" + CLEAN,
            "sep=;\n" + CLEAN.replace(",", ";"),
            "# exported\n,,\n" + ROWS,
            "# " + CLEAN,
            CLEAN.encode("utf-8-sig"),
            ROWS.encode("utf-8-sig"),
            CLEAN.replace(",", "\t").encode("utf-16"),
            frame.to_csv(),
            frame.to_csv(index=False, quoting=csv.QUOTE_ALL),
            frame.to_csv(sep=";", decimal=","),
            frame.rename_axis("Unnamed: 0").to_csv(),
            pd.DataFrame(VALUES).to_csv(),
            pd.DataFrame(VALUES).to_csv(index=False),
        ]
        for model in "named", "nameless":
            self.check_all_read_as(model, texts, VALUES)

    def test_columns_are_found_by_name(self):
        texts = [
            "src,gap,Label, Flow Bytes ,rate\n"
            '10.0.0.1,-3e-5,"a, ""b""\nc",20,1.5\n::1,1234.5,,inf,\n',
            "Day,4\nflow_bytes;rate;gap;n;n\n20;1,5;-3e-5;1.234;1\ninf;;1234,5;x;2\n",
            "flags,rate,flow bytes,gap\nS;A;F,1.5,20,-3e-5\nS;A,nan,inf,1234.5\n",
        ]
        self.check_all_read_as("named", texts, VALUES)

    def test_names_as_training_changed_them(self):
        save_model("renamed", COPY, features=["_Length", "Rate", "_Length.1"])
        self.check_all_read_as(
            "renamed", [" Length,rate,Rate, Length\n1,9,2,3\n"], np.float32([[1, 2, 3]])
        )
        save_model("numbered", COPY, features=["Column_0", "Column_1", "Column_2"])
        self.check_all_read_as("numbered", [CLEAN], VALUES)

    def test_ports_are_found_by_name(self):
        Path("x.csv").write_text(f"x,note,id\n0.5,a,{2**62 + 1}\n-2,b,-7.0\n")
        self.passes(RUN + "tagged,x.csv,out.csv")
        self.assertEqual(Path("out.csv").read_text(), f'"tag","y"\n{2**62 + 1},0.5\n-7,2\n')
        self.check_refusals(
            "tagged",
            {
                "x,id\n1,2\n1,2.5\n": 'line 3, column 2 (id): "2.5" is not a value of type int64',
                "a,b\n1,2\n": 'no column is named "id"',
            },
        )

    def test_values_are_those_that_numpy_gets(self):
        random = np.random.default_rng(5)
        x = random.normal(0, 1, (300, 3)) * 10.0 ** random.integers(-40, 37, (300, 3))
        self.check_all_read_as("nameless", [pd.DataFrame(x).to_csv()], x.astype(np.float32))

    def test_one_column(self):
        save_model("one", COPY.replace("3]", "1]"))
        series = pd.Series([0, np.nan, 1.234], name="p")
        texts = [series.to_csv(), series.to_csv(index=False), "0\nnan\n\n1.234\n"]
        self.check_all_read_as("one", texts, np.float32([[0], [np.nan], [1.234]]))

    def test_numbered_columns_beside_rows_that_look_the_same(self):
        for width in 1, 3:
            save_model("copy", COPY.replace("3]", f"{width}]"))
            frame = pd.DataFrame(np.arange(width) + np.array([[0], [5], [0]]))
            np.save("x.npy", frame)
            for header in True, False:
                frame.to_csv("y.csv", index=False, header=header)
                self.passes(RUN + "copy,x.npy,,y.csv")
        self.check_all_read_as(
            "nameless", ["0,1,2\n.5,.5,.5\n0,1,2\n"], np.float32([[0.5] * 3, [0, 1, 2]])
        )

    def test_fixed_batch_and_pipe(self):
        for width in 3, 12:
            text = pd.DataFrame(self.x.reshape(-1, width)).to_csv(index=False, header=False)
            self.passes(RUN + "batch4,/dev/stdin,,y.bin", input=text)

    def test_quantized_io(self):
        Path("x.csv").write_text("5,3,-1\n")
        self.passes(RUN + "int8,x.csv,out.npy --quantized_io")
        self.assert_same(np.load("out.npy"), np.float32([[1, 0, -2]]))

    def test_what_is_wrong_or_ambiguous(self):
        self.check_refusals(
            "named",
            {
                "": "no rows",
                "rate,flow bytes,gap\n": "no rows",
                "1,2,3\n\0": "binary data",
                "rate,bytes,gap\n1,2,3\n": 'line 1: no column is named "flow bytes"',
                "a,b,c\n1,2,3\n": "has 0 of the model's 3 names",
                "rate,gap,flow bytes,gap\n1,2,3,4\n": 'several columns are named "gap"',
                CLEAN + "\n1,2 kB,3\n": 'line 5, column 2 (flow bytes): "2 kB" is not a number',
                CLEAN + "1,2\n": "line 4: expected 3 columns, found 2",
                CLEAN + "1,2,000,\n": "line 4: expected 3 columns, found 4",
                CLEAN + '1,"2,3\n4,5,6\n': "line 4, column 2: a quote is not closed",
                CLEAN + ",,\n1,2,3\n": "line 4, column 1: a row of empty cells",
                CLEAN + '1,"2,345.5",3\n': "thousands separators",
                CLEAN + '1,"2,5",3\n': '"2,5" has a comma, but "1.5" in line 2 has a point',
                '1,"2,345",3\n': 'line 1, column 2 (flow bytes): "2,345" could have a decimal',
                "1;2.345;3\n": '"2.345" could have a decimal',
                "0,1,2\n3,4,5\n": "could be a sample or the numbers of the columns",
                "1.2.3,2,3\n4,5,6\n": '"1.2.3" is not a number',
                "1 2 3\n": "commas, semicolons or tabs",
            },
        )
        self.check_refusals(
            "nameless",
            {
                "a,b,c,label\n1,2,3,0\n": "expected 3 columns, found 4, and the model has no names",
                "1,2,3,0\n": "line 1: expected 3 columns, found 4",
                "x[1],x[0],z\n1,2,3\n": 'no column is named "x[2]"',
            },
        )


class Categories(CsvTest):
    def setUp(self):
        super().setUp()
        categories = {"port": [53, 80, 443], "protocol": [1, 2, 17], "service": ["NA", "dns"]}
        save_model("frame", COPY, features=list(categories), categories=categories)

    def test_values_and_codes(self):
        texts = [
            "port,protocol,service\n443.0,1,dns\n53,17,NA\n8080,,ftp\n",
            "443,1,dns\n53,17,NA\n2,0,\n",
            'port,protocol,service\n2,0,1\n0,2,0\n,,"nan"\n',
        ]
        self.check_all_read_as("frame", texts, np.float32([[2, 0, 1], [0, 2, 0], [np.nan] * 3]))
        self.assertIn("2 cells with a category that", self.passes(RUN + "frame,0.csv"))

    def test_doubt(self):
        self.check_refusals(
            "frame",
            {
                "53,2,dns\n": "line 1, column 2 (protocol): these could be the categories or their",
                "53,17,DNS\n": '"DNS" is neither a number nor one of the model',
            },
        )
        save_model("frame", COPY, categories=[[53, 80]])
        self.check_refusals("frame", {"53,1,1\n": "does not say for which columns"})

    def test_reference_names_its_classes(self):
        save_model("classes", "classifier", classes=["web", "dns", "scan"])
        Path("x.csv").write_text("1,5,2\n9,0,0\n")
        command = RUN + "classes,x.csv,,y.csv --only_output=label"
        Path("y.csv").write_text("dns\nweb\n")
        self.passes(command)
        Path("y.csv").write_text("host,label\na,dns\nb,scan\n")
        self.fails(command, "sample 1,", "got 0, expected 2")


class Writing(CsvTest):
    def test_results_read_back_unchanged(self):
        x = np.random.default_rng(6).integers(0, 1 << 32, (300, 3), np.uint32).view(np.float32)
        x = np.vstack([x, VALUES, -VALUES])
        np.save("x.npy", x)
        for name, delimiter in ("out.csv", ","), ("out.TSV", "\t"):
            self.passes(f"{RUN}nameless,x.npy,{name}")
            frame = pd.read_csv(name, sep=delimiter)
            self.assertEqual(list(frame), ["y[0]", "y[1]", "y[2]"])
            self.assert_same(frame.to_numpy(np.float32), x)
            self.passes(f"{RUN}nameless,x.npy,,{name}")

    def test_names_stay_text(self):
        name = "=SUM(1,2);A1"
        model = parse_model(COPY)
        model.graph.output[0].name = model.graph.node[0].output[0] = name
        Path("hostile").write_bytes(model.SerializeToString())
        self.passes(RUN + "hostile,x.bin,out.csv")
        self.assertEqual(list(pd.read_csv("out.csv")), [f"'{name}[{i}]" for i in range(3)])
        self.assertIn("by name", self.passes(RUN + "hostile,x.bin,,out.csv"))


if __name__ == "__main__":
    unittest.main()

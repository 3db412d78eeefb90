"""Tables as people save them. A one-state fit shows what was read: the rows and their mean."""

import gzip

from harness import ToolTest

FIT = ["fit", "data.csv", "--states", 1, "--family", "gaussian"]
FIT_X = [*FIT, "--columns", "x"]
CLEAN = "t,x\na,1.5\nb,-2\nc,1200.5\n"


class FormTest(ToolTest):
    def reads(self, content, *options, says=None, mean=400, rows=3, column="x"):
        """`says` is part of a notice; None means that there is no notice."""
        with self.subTest(content[:200]):
            self.write(content)
            command = [*FIT, "--columns", column, *options]
            result = self.json(*command)
            self.assertEqual(result["rows"], rows)
            self.assert_close(result["parameters"]["means"], [[mean]])
            messages = self.succeeds(*command).stderr
            if says is None:
                self.assertEqual(messages, "")
            else:
                self.assertIn(says, messages)

    def refuses(self, content, *phrases, command=FIT_X):
        with self.subTest(content[:200]):
            self.write(content)
            self.fails(command, "data.csv", *phrases)


class Bytes(FormTest):
    def test_line_ends(self):
        for end in ["\n", "\r\n", "\r", "\r\r\n"]:
            self.reads(CLEAN.replace("\n", end))
            self.refuses((CLEAN + "d,?\n").replace("\n", end), "line 5, column 2")
        self.reads("t,x\r\na,1.5\nb,-2\rc,1200.5")

    def test_encodings(self):
        text = CLEAN.replace("x", "é€")
        for encoding in ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"]:
            self.reads(("\ufeff" + text).encode(encoding), column="é€")
        self.reads(text.encode("cp1252"), column="é€", says="Windows-1252")
        self.reads(text.encode("utf-16-le"), "--encoding", "UTF-16LE", column="é€")
        self.reads(CLEAN.replace("x", "ж").encode("cp1251"), "--encoding", "CP1251", column="ж")
        self.refuses(CLEAN.encode("utf-16-le"), "line 1", "--encoding")
        self.fails([*FIT, "--encoding", "morse"], "'morse'", code=2)

    def test_binary_files(self):
        self.refuses(b"PK\x03\x04\x14\x00", "xlsx", "CSV")
        self.refuses(gzip.compress(CLEAN.encode()), "gzip", "zcat")
        self.refuses(bytes(range(256)), "binary")

    def test_pipes(self):
        large = "t,x\n" + "é,1.5\né,2.5\n" * 400_000
        for content, rows, mean in [(CLEAN.encode(), 3, 400), (large.encode("utf-16"), 800_000, 2)]:
            for path in ["-", "/dev/stdin"]:
                result = self.json(
                    "fit", path, *FIT_X[2:], "--starts", 1, stdin=self.piped(content)
                )
                self.assertEqual(result["rows"], rows)
                self.assert_close(result["parameters"]["means"], [[mean]])
        self.fails(
            ["fit", "-", *FIT_X[2:]], "standard input, line 3", stdin=self.piped("x\n1\n?\n")
        )

    def test_rows_that_cross_blocks(self):
        rows = [f'"{"é" * (row % 50)}\r\n""",{row % 7}\r\n' for row in range(7000)]
        text = "t,x\r\n" + "".join(rows)
        self.reads(text, mean=3, rows=7000)
        self.refuses(text + "a,?\r\n", "line 14002, column 2")
        self.reads(CLEAN.replace("b", "b" * 200_000))


class Delimiters(FormTest):
    def test_they_are_found(self):
        for delimiter in [",", ";", "\t", "|", " ", ", ", " ; ", "\t\t"]:
            self.reads(CLEAN.replace(",", delimiter))
        self.reads("  t       x\n  a     1.5\n  b\t-2 \n  c  1200.5\n")
        self.reads("sep=;\n" + CLEAN.replace(",", ";"))
        self.reads(CLEAN.replace("\n", ",\n"))
        self.reads("t,x\na,1.5,\nb,-2,,\nc,1200.5\n")
        self.reads("t,x\na;b,1.5\nc;d,-2\ne;f,1200.5\n")
        self.reads("t;x\n1 May, 2020;1.5\n2 May, 2020;-2\n3 May, 2020;1200.5\n")

    def test_quotation_marks(self):
        self.reads('"t", "x"\n"a;b", "1.5" \n5" pipe, -2\n"",1200.5')
        self.reads('"t" "x"\n"a b" 1.5\n"c d" -2\n"e" 1200.5\n')

    def test_one_column_of_decimal_commas(self):
        self.reads("x\n1,5\n2,5\n8,0\n", mean=4, says="--delimiter comma")
        self.reads("x\n1,5\n-2\n1200,5\n", says="--delimiter comma")
        self.refuses("1,5\n2,5\n8,0\n", "line 1", "'1,5'", "--delimiter none", command=FIT)
        bare = ["1,5\n2,5\n8,2\n", "--header", "no", "--delimiter"]
        self.reads(*bare, "none", column="column_1", mean=12.2 / 3)
        self.reads(*bare, "comma", column="column_1", mean=11 / 3)
        self.refuses("t,x\na,1,5\nb,2,5\nc,3,5\n", "line 2", "3 cells", "quotation marks")

    def test_one_column_of_labels_with_spaces(self):
        self.write("sky\nlight rain\nheavy rain\nlight rain\nheavy rain\n")
        symbols = self.json(*FIT[:4], "--family", "categorical")["symbols"]
        self.assertEqual(symbols, ["heavy rain", "light rain"])


class Numbers(FormTest):
    def column(self, *cells, delimiter=";"):
        return f"t{delimiter}x\n" + "".join(f"a{delimiter}{cell}\n" for cell in cells)

    def test_spellings(self):
        for large in [
            "1 200,500",
            "1200,5",
            "1.200,5",
            "1 200,5",
            "1\u00a0200,5",
            "1\u202f200,5 €",
            "1,2005E3",
        ]:
            self.reads(self.column("1,5", "\u22122", large))
        for large in ["1,200.5", "1'200.5", "$1,200.50", "\u00a01200.5"]:
            self.reads(self.column("1.5", "-2", large))
        self.reads(self.column("150%", "-200 %", "120050%"), says="divided by 100")
        self.reads(self.column('"1,5"', "-2", '"1.200,5"', delimiter=","))

    def test_the_whole_file_decides(self):
        self.reads(self.column("1.200", "-1,5", "1,5"), says="thousands")
        self.reads(self.column("1,200", "-1.5", "1.5"), says="thousands")
        self.reads(self.column("1,200", "0,300", "1,500"), mean=1)
        self.reads("y;x\n7;1.100\n2,5;50\n1;50\n", says="line 3 has a decimal comma")
        late = self.column(*["1.000"] * 19_998, "999,5", "1000,5")
        self.reads(late, mean=1000, rows=20_000, says="line 20000")

    def test_doubt_is_refused_or_pointed_out(self):
        for delimiter in ";\t":
            text = self.column("50", "1.100", "50", delimiter=delimiter)
            self.refuses(text, "line 3", "'1.100'", "--decimal")
            self.reads(text, "--decimal", "comma")
            self.reads(text, "--decimal", "point", mean=33.7)
        self.refuses(self.column('"1,100"', "50", delimiter=","), "line 2", "--decimal")
        self.reads(self.column("1.100", "50", "50", delimiter=","), mean=33.7)
        self.reads("x\n1.100\n2.200\n5.700\n", mean=3, says="--decimal comma")
        self.refuses(self.column("1.5", "2,5"), "line 3", "decimal point on line 2")
        self.refuses(self.column("1.5", "1,23,4"), "line 3", "'1,23,4'")

    def test_missing_values(self):
        for cell in ["", "NA", "NaN", "null", "NULL", "n/a", "#N/A"]:
            self.reads(f"x,t\n1.5,a\n{cell},b\n-2,c\n1200.5,d\n", rows=4, says="missing")
        self.reads(CLEAN + "d,-999.0\n", "--missing=-999", rows=4, says="missing")
        self.refuses(CLEAN + "d,#DIV/0!\n", "line 5", "--missing")


class Surroundings(FormTest):
    def test_titles(self):
        for title in [
            "Prices\n",
            "Prices, daily, 2024\n\n",
            "Prices,\n,\n",
            "Source,Bank\nRows,3\n\n",
            ",Closing\n",
            '"Prices" by day\n',
        ]:
            self.reads(title + CLEAN, says="--skip-lines")
            self.reads(title + CLEAN, "--skip-lines", title.count("\n"))
        self.reads("\n\n" + CLEAN)
        self.reads("Prices\n\nx\n1.5\n-2\n1200.5\n", says="title")
        self.refuses("Prices\nx\n1.5\n-2\n1200.5\n", "line 2", "--skip-lines 1")

    def test_units_below_the_header(self):
        self.reads(CLEAN.replace("x\n", "x\n,(USD)\n"), says="line 2: skipped")
        self.reads(CLEAN.replace("t,x\n", "Price,x\nTicker,ABC\nDate,\n"), says="lines 2 to 3")
        self.reads("Details,Values\n" + CLEAN, says="line 2: skipped")

    def test_comments(self):
        self.reads("# It's a \"note\n" + CLEAN, says="line 1: skipped")
        self.reads(CLEAN.replace("b,", "# checked, twice\nb,"), says="line 3: skipped")
        self.reads("```csv\n" + CLEAN + "```\n", says="skipped")
        self.reads("# t x\n1 1.5\n2 -2\n4 1200.5\n", says="read as the header")
        self.reads(CLEAN.replace("t", "#"))
        self.refuses(CLEAN + "#4,0\n", "line 5", "--comments")
        self.reads(CLEAN + "#4,0\n", "--comments", "none", rows=4, mean=300)
        self.reads(CLEAN + "#4,0\n", "--comments", "skip", says="line 5")

    def test_blank_rows(self):
        for blank in ["\n", "  \n", ",\n"]:
            text = CLEAN.replace("b,", blank + "b,")
            self.reads(text, says="line 3: blank rows are skipped")
            self.reads(text, "--blank-lines", "missing", rows=4, says="missing")
            self.reads(CLEAN + blank * 2)
        self.reads("x\n1.5\n\n-2\n1200.5\n\n", rows=4, says="--blank-lines skip")
        self.reads("x\n1.5\n\n-2\n1200.5\n\n", "--blank-lines", "skip")

    def test_footers(self):
        for footer in ["Total,1200\n", ",\nSum:,1200\nMean,400\n", "Source: Bank\n", "\nEnd,\n"]:
            self.reads(CLEAN + footer, says="--skip-footer 0")
        self.reads("t,x,u\na,1,m\nb,3,m\nTotal,4,m\n", rows=2, mean=2, says="'Total'")
        self.reads(CLEAN + "Total,0\n", "--skip-footer", 0, rows=4, mean=300)
        self.reads(CLEAN + ",1200\n", rows=4, mean=600, says="--skip-footer 1")
        self.reads(CLEAN + ",1200\n", "--skip-footer", 1)
        self.reads("t,x\n1,600\nSubtotal,600\n2,0\n", says="line 3: 'Subtotal'")
        self.refuses(CLEAN + "d\n", "line 5", "1 cell", "--skip-footer")

    def test_headers(self):
        self.reads(CLEAN[4:], column="column_2", says="--header yes")
        self.reads("1.5\n-2\n1200.5\n", "--header", "no", column="column_1")
        self.reads(CLEAN.replace("x", " Closing_Price "), column="closing price")
        self.reads("X,x\n0,1.5\n1,-2\n0,1200.5\n")
        self.reads(",0\n0,1.5\n1,-2\n2,1200.5\n", column="0")
        self.reads('"x" "y"\n"1" 1.5 0\n"2" -2 1\n"3" 1200.5 0\n', says="one name short")
        years = "2019,2020\n1.5,0.5\n-2,0.5\n1200.5,0.1\n"
        self.refuses(years, "line 1", "--header yes", command=FIT)
        self.reads(years, "--header", "yes", column="2019")

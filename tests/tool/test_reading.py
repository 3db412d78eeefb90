"""Reading CSV. A one-state fit shows what was read: its mean is the mean of the column."""

from harness import NILE, ToolTest

FIT = ["fit", "data.csv", "--states", 1]
FIT_X = [*FIT, "--columns", "x"]
FIT_SYMBOLS = [*FIT, "--family", "categorical"]


class Numbers(ToolTest):
    def test_spellings_of_the_same_column(self):
        for content in [
            "t,x\na,1\nb,2\nc,6\n",
            "t,x\na,1\nb,2\nc,6",
            "t,x\r\na,1\r\nb,2\r\nc,6\r\n\r\n",
            "\ufeffx,t\n1,a\n2,b\n6,c\n",
            '\ufeff"x","t"\n"1","a,""b"""\n"2","two\nlines"\n"6",""\n',
            "t, x \né,\t+1.0\n€, 0.2e1\n😀,6.\u00a0\n",
            "t,x\na,1\nb,\nc,NA\nd,2\ne,NaN\nf,nan\ng,6\nh,",
            "x\n1\n\n2\n6\n",
            "eclipse,x\ntotal,1\npartial,2\ntotal,6\n",
        ]:
            with self.subTest(content):
                self.write(content)
                self.assert_close(self.json(*FIT_X)["parameters"]["means"], [[3]])

    def test_missing_cells_are_pointed_out(self):
        self.write("x\n1\n\n2\nNA\n6\n")
        self.assertRegex(self.succeeds(*FIT).stderr, r"line 3, column 1.*missing \(2 cells")

    def test_anything_else_is_refused_by_its_place(self):
        for content, place, cause in [
            ("t,x\na,1\nb,2kg\n", "line 3, column 2", "'2kg'"),
            ("t,x\na,1\nb,inf\n", "line 3, column 2", "finite"),
            ("t,x\na,1e999\n", "line 2, column 2", "finite"),
            ("t,x\na,0x10\n", "line 2, column 2", "'0x10'"),
            ("t,x\na,+-1\n", "line 2, column 2", "'+-1'"),
            ('t,x\n"a\nb",1\nc,?\n', "line 4, column 2", "'?'"),
            ("t,x\na,1,5\n", "line 2, column 3", "3 cells"),
            ("t,x\na,1\nb\n", "line 3, column 2", "1 cell"),
            ('t,x\na,"1\nb,2\n', "line 2, column 2", "never closes"),
            ('t,x\na,"1"2\n', "line 2, column 2", "closing quotation mark"),
            ('t,x\na,1"\n', "line 2, column 2", "finite"),
            ("x,x\n1,2\n", "line 1, column 2", "earlier column"),
            ("t,y\na,1\n", "line 1", "'t', 'y'"),
        ]:
            with self.subTest(content):
                self.write(content)
                self.fails(FIT_X, f"data.csv, {place}", cause)

    def test_files_without_rows(self):
        self.fails(FIT, "data.csv", "No such file")
        self.fails(["fit", ".", "--states", 1], "directory")
        for content, cause in [("", "empty"), ("\n\n", "empty"), ("x\n", "no rows")]:
            self.write(content)
            self.fails(FIT, "data.csv", cause)

    def test_the_library_s_complaints_name_the_line(self):
        for count in ["-1", "2.5"]:
            self.write(f't,x\n"a\nb",1\nc,{count}\nd,4\n')
            self.fails([*FIT_X, "--family", "poisson"], "data.csv, line 4, column 2 ('x')")
        self.write("x,t,y\n1,a,2\n3,b,-4\n")
        self.fails([*FIT, "--columns", "x,y", "--family", "poisson"], "line 3, column 3 ('y')")


class Columns(ToolTest):
    def test_all_are_taken_by_default(self):
        self.write("x,id,y\n1,a,5\n2,a,9\n6,b,1\n")
        result = self.json(*FIT, "--sequence", "id")
        self.assertEqual(result["columns"], ["x", "y"])
        self.assert_close(result["parameters"]["means"], [[3, 5]])

    def test_they_come_in_the_order_given(self):
        self.write("x,y\n1,5\n2,9\n6,1\n")
        self.assert_close(self.json(*FIT, "--columns", "y,x")["parameters"]["means"], [[5, 3]])

    def test_an_index_is_not_taken_by_default(self):
        self.assertEqual(self.json("fit", NILE, "--states", 1)["columns"], ["volume"])

    def test_a_first_row_of_data_is_not_taken_for_a_header(self):
        self.write("1.5\n1.5\n6\n")
        self.assert_close(self.json(*FIT)["parameters"]["means"], [[3]])
        self.write("A\nC\nA\nC\n")
        self.assertEqual(self.json(*FIT_SYMBOLS)["rows"], 4)
        self.assertEqual(self.json(*FIT_SYMBOLS, "--header", "yes")["rows"], 3)

    def test_sequence_labels_are_present_and_together(self):
        self.write("id,x\na,1\nb,2\na,6\n")
        self.fails([*FIT, "--sequence", "id"], "line 4, column 1", "together")
        self.write("id,x\na,1\n,2\n")
        self.fails([*FIT, "--sequence", "id"], "line 3, column 1", "missing")


class Symbols(ToolTest):
    def test_they_are_sorted(self):
        for cells, symbols in [("wet dry NA wet wet", ["dry", "wet"]), ("10 9 10 10", ["9", "10"])]:
            self.write("\n".join(["x", *cells.split()]))
            result = self.json(*FIT_SYMBOLS)
            self.assertEqual(result["symbols"], symbols)
            self.assert_close(result["parameters"]["probabilities"], [[0.25, 0.75]])

    def test_odd_ones_are_pointed_out(self):
        self.write("x\nwet\nWet\nwet\nWet\nnull\nnull\nTotal\n")
        messages = self.succeeds(*FIT_SYMBOLS).stderr
        self.assertIn("'wet' and 'Wet'", messages)
        self.assertRegex(messages, "line 6.*missing")
        self.assertRegex(messages, "line 8.*'Total'")

    def test_they_take_one_column(self):
        self.write("x,y\na,b\n")
        self.fails(FIT_SYMBOLS, "one column", "--columns")

namespace LibMarkov.Tests;

internal static class SparseTests
{
    private static readonly SparseMatrix Matrix = SparseMatrix.FromEntries(
        3, [(2, 2, 0.375), (0, 1, 0.75), (1, 2, 1), (2, 0, 0.5), (0, 0, 0.25), (2, 1, 0.125)]);

    public static void ASparseModelScoresAndFitsAsTheDenseOne()
    {
        double[] counts = [1, 4, 9, 0, 5, 8, 12, 2];
        using Model model = Poisson(Matrix);
        using Model dense = model.With(
            "transitions", new[,] { { 0.25, 0.75, 0 }, { 0, 0, 1 }, { 0.5, 0.125, 0.375 } });
        True(model.IsSparse && !dense.IsSparse);
        Near(dense.Score(counts).LogLikelihood, model.Score(counts).LogLikelihood);

        using Model fitted = Model.Fit(counts, 3, new() { Start = model, MaxRounds = 2 });
        using Model right = Model.Fit(counts, 3, new() { Start = dense, MaxRounds = 2 });
        var expected = (double[,])right.Get("transitions");
        Near(
            Matrix.Entries.Select(entry => expected[entry.From, entry.To]),
            fitted.GetSparseTransitions().Values);
    }

    public static void EntriesComeBackSortedFromAFile()
    {
        using Model model = Poisson(Matrix);
        using Model loaded = Model.FromJson(model.ToJson());
        SparseMatrix matrix = loaded.GetSparseTransitions();
        True(matrix.Starts is [0, 2, 3, 6] && matrix.Targets is [0, 1, 2, 0, 1, 2]);
        True(matrix.Entries.SequenceEqual(Matrix.Entries));
    }

    public static void BadEntriesAreRefused()
    {
        Throws<ArgumentOutOfRangeException>(() => SparseMatrix.FromEntries(2, [(2, 0, 1)]), "(2, 0)");
        Throws<InvalidArgumentException>(
            () => Poisson(SparseMatrix.FromEntries(3, [(0, 0, 1), (2, 0, 1)])), "row 1 is empty");
    }

    private static Model Poisson(SparseMatrix transitions) => new(new ModelSpec("poisson")
    {
        Parameters = new(transitions.ToParameters()) { ["rates"] = new[] { 1, 4, 9 } },
    });
}

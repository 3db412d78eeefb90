namespace LibMarkov;

/// <summary>A square matrix in compressed sparse rows. Whatever takes it checks it.</summary>
/// <param name="Starts">Each row's first entry, and then the number of entries.</param>
/// <param name="Targets">Each entry's column. For a model, they ascend within a row.</param>
/// <param name="Values">Each entry's value.</param>
public sealed record SparseMatrix(long[] Starts, int[] Targets, double[] Values)
{
    internal const string StartsName = "transition_starts", TargetsName = "transition_targets";

    /// <summary>The number of rows, and of columns.</summary>
    public int States => Starts.Length - 1;

    /// <summary>The entries, row after row.</summary>
    public IEnumerable<(int From, int To, double Value)> Entries
    {
        get
        {
            for (int from = 0; from < States; from++)
            {
                for (long entry = Starts[from]; entry < Starts[from + 1]; entry++)
                {
                    yield return (from, Targets[entry], Values[entry]);
                }
            }
        }
    }

    /// <summary>Makes a matrix from its entries, in any order.</summary>
    /// <exception cref="ArgumentOutOfRangeException">An entry is in none of the rows.</exception>
    public static SparseMatrix FromEntries(
        int states, IEnumerable<(int From, int To, double Value)> entries)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(states);
        var sorted = entries.OrderBy(entry => (entry.From, entry.To)).ToArray();
        long[] starts = new long[states + 1];
        foreach ((int from, int to, _) in sorted)
        {
            if (from < 0 || from >= states)
            {
                throw new ArgumentOutOfRangeException(
                    nameof(entries), $"The entry ({from}, {to}) is in none of the {states} rows.");
            }
            starts[from + 1]++;
        }
        for (int from = 0; from < states; from++)
        {
            starts[from + 1] += starts[from];
        }
        return new(
            starts,
            Array.ConvertAll(sorted, entry => entry.To),
            Array.ConvertAll(sorted, entry => entry.Value));
    }

    /// <summary>As a model's transitions: the three parameters that stand for it.</summary>
    public Dictionary<string, Array> ToParameters() =>
        new() { ["transitions"] = Values, [StartsName] = Starts, [TargetsName] = Targets };
}

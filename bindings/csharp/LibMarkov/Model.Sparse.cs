namespace LibMarkov;

public sealed partial class Model
{
    /// <summary>Whether only some entries of the transitions are stored.</summary>
    public bool IsSparse => _shapes.ContainsKey(SparseMatrix.StartsName);

    /// <summary>Copies the transitions of a model that <see cref="IsSparse"/>.</summary>
    public SparseMatrix GetSparseTransitions()
    {
        long[] starts = new long[States + 1];
        GetInto(SparseMatrix.StartsName, starts);
        int[] targets = new int[starts[States]];
        GetInto(SparseMatrix.TargetsName, targets);
        return new(starts, targets, GetVector("transitions"));
    }
}

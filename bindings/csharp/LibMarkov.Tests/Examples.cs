namespace LibMarkov.Tests;

internal static class Examples
{
    public static double[,] Weather => new[,] { { 0.9, 0.1 }, { 0.5, 0.5 } };

    /// <summary>Each state always shows its own symbol, so a path is its observations.</summary>
    public static ModelSpec Visible => new("categorical")
    {
        Parameters = { ["transitions"] = Weather, ["probabilities"] = new[,] { { 1, 0 }, { 0, 1 } } },
    };
}

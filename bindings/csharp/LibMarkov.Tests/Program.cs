using System.Globalization;
using System.Reflection;

namespace LibMarkov.Tests;

/// <summary>Runs the shared fixtures, and every public method of each class named *Tests.</summary>
internal static class Program
{
    public static string Root { get; private set; } = "";

    public static double[] Nile() =>
    [
        .. File.ReadLines(Path.Combine(Root, "examples/data/nile.csv")).Skip(1)
            .Select(line => double.Parse(line.Split(',')[1], CultureInfo.InvariantCulture)),
    ];

    private static int Main(string[] arguments)
    {
        Root = arguments[0];
        switch (arguments[1..])
        {
            case ["--save", string folder]:
                Exchange.Save(folder);
                return 0;
            case ["--load", string folder]:
                Exchange.Load(folder);
                return 0;
            case ["--rank"]:
                Ranks.Run();
                return 0;
            default:
                return Run(string.Join(' ', arguments[1..]));
        }
    }

    private static int Run(string fragment)
    {
        var tests = Fixtures.All().Concat(Methods()).Where(test => test.Name.Contains(fragment));
        int passed = 0, failed = 0;
        foreach ((string name, Action run) in tests)
        {
            try
            {
                run();
                passed++;
            }
            catch (Exception error)
            {
                Console.WriteLine($"FAILED {name}: {error}");
                failed++;
            }
        }
        Console.WriteLine($"{passed} passed, {failed} failed");
        return failed == 0 && passed > 0 ? 0 : 1;
    }

    private static IEnumerable<(string Name, Action Run)> Methods() =>
        from type in typeof(Program).Assembly.GetTypes()
        where type.Name.EndsWith("Tests", StringComparison.Ordinal)
        from method in type.GetMethods(BindingFlags.Public | BindingFlags.Static)
        select ($"{type.Name}.{method.Name}", method.CreateDelegate<Action>());
}

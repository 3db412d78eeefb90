using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Text.Json;
using LibMarkov.Native;

namespace LibMarkov.Tests;

internal static class RawLayerTests
{
    private const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public
        | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    private static readonly Type[] Types = typeof(Engine).Assembly.GetTypes();

    private static readonly Type[] Structs =
    [
        .. Types.Where(type => type is { IsValueType: true, IsEnum: false }
            && type.Name.StartsWith("markov_", StringComparison.Ordinal)),
    ];

    private static readonly Dictionary<short, OpCode> Instructions = typeof(OpCodes).GetFields()
        .Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);

    public static void LayoutsMatchTheCompilers()
    {
        var layouts = JsonSerializer.Deserialize<Dictionary<string, JsonElement>>(
            File.ReadAllText(Environment.GetEnvironmentVariable("MARKOV_LAYOUT")!))!;
        Equal(Sorted(layouts.Keys), Sorted(Structs.Select(type => type.Name)));
        foreach (Type type in Structs)
        {
            JsonElement layout = layouts[type.Name];
            Equal((type, layout.GetProperty("size").GetInt32()), (type, Marshal.SizeOf(type)));
            Equal(
                Sorted(layout.GetProperty("fields").EnumerateObject()
                    .Select(field => $"{field.Name}@{field.Value}")),
                Sorted(type.GetFields()
                    .Select(field => $"{field.Name}@{Marshal.OffsetOf(type, field.Name)}")));
        }
    }

    public static void EveryFunctionAndFieldIsUsed()
    {
        MemberInfo[] declared =
        [
            .. typeof(NativeMethods).GetMethods(Declared)
                .Where(method => method.Attributes.HasFlag(MethodAttributes.PinvokeImpl)),
            // A transport is for a C library, such as libmarkov_mpi, to fill in: it moves raw bytes.
            .. Structs.Where(type => type != typeof(markov_transport))
                .SelectMany(type => type.GetFields()).Where(field => field.Name != "struct_size"),
        ];
        // The structs' own constructors set struct_size and zero every other field, which is no use.
        var used = Types.Except(Structs)
            .SelectMany(type => type.GetMembers(Declared).OfType<MethodBase>())
            .SelectMany(Tokens).ToHashSet();
        True(declared.Length > 100);
        Equal("", Sorted(declared.Where(member => !used.Contains(member.MetadataToken))
            .Select(member => $"{member.DeclaringType!.Name}.{member.Name}")));
    }

    public static void EveryChoiceHasAPublicName()
    {
        Near(Enum.GetValues<markov_precision>(), Enum.GetValues<Precision>());
        Near(Enum.GetValues<markov_converge_method>(), Enum.GetValues<ConvergeMethod>());
        Near(Enum.GetValues<markov_dangling>(), Enum.GetValues<Dangling>());
        Near(Enum.GetValues<markov_state_kind>(), Enum.GetValues<StateKind>());
        Near(Enum.GetValues<markov_residual_kind>(), Enum.GetValues<ResidualKind>());
        Near(Enum.GetValues<markov_initial>(), Enum.GetValues<InitialDistribution>());
        Near(Enum.GetValues<markov_quantity>(), Enum.GetValues<Quantity>());
        Near(Enum.GetValues<markov_entry_kind>(), Enum.GetValues<EntryKind>());
    }

    public static void EveryFailureHasItsOwnException()
    {
        markov_status[] failures = Enum.GetValues<markov_status>()[1..];
        var thrown = new HashSet<Type>();
        foreach (markov_status status in failures)
        {
            try
            {
                MarkovException.ThrowIfFailed(status);
            }
            catch (Exception error)
            {
                thrown.Add(error.GetType());
            }
        }
        Equal(failures.Length, thrown.Count);
    }

    private static string Sorted(IEnumerable<string> names) => string.Join(", ", names.Order());

    /// <summary>The fields and methods that a method's compiled body names.</summary>
    private static IEnumerable<int> Tokens(MethodBase method)
    {
        byte[] body = method.GetMethodBody()?.GetILAsByteArray() ?? [];
        for (int at = 0; at < body.Length;)
        {
            OpCode code = Instructions[(short)(body[at] == 0xFE ? 0xFE00 | body[at + 1] : body[at])];
            at += code.Size;
            if (code.OperandType is OperandType.InlineField or OperandType.InlineMethod)
            {
                yield return BitConverter.ToInt32(body, at);
            }
            at += code.OperandType switch
            {
                OperandType.InlineNone => 0,
                OperandType.ShortInlineBrTarget or OperandType.ShortInlineI
                    or OperandType.ShortInlineVar => 1,
                OperandType.InlineVar => 2,
                OperandType.InlineI8 or OperandType.InlineR => 8,
                OperandType.InlineSwitch => 4 + (4 * BitConverter.ToInt32(body, at)),
                _ => 4,
            };
        }
    }
}

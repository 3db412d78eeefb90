using System.Collections;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace LibMarkov.Tests;

internal static class SurfaceTests
{
    private const BindingFlags Declared =
        BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.Static | BindingFlags.Instance;

    /// <summary>A compiled program names a method by all its parameters, so each has one entry.</summary>
    public static void TheSurfaceIsAsRecorded()
    {
        using Process check = Process.Start(
            new ProcessStartInfo(Path.Combine(Program.Root, "bindings/tests/check-surface"), "csharp")
            {
                RedirectStandardInput = true,
            })!;
        foreach (string entry in typeof(Engine).Assembly.GetExportedTypes().SelectMany(Entries))
        {
            check.StandardInput.WriteLine(entry);
        }
        check.StandardInput.Close();
        check.WaitForExit();
        Equal(0, check.ExitCode);
    }

    private static IEnumerable<string> Entries(Type type)
    {
        object? defaults = type.Name.EndsWith("Options", StringComparison.Ordinal)
            ? Activator.CreateInstance(type)
            : null;
        Type[] bases = [type.BaseType!, .. type.GetInterfaces().Where(one => one == typeof(IDisposable))];
        return type.GetMembers(Declared).Select(member => Entry(member, defaults)).OfType<string>()
            .Select(entry => $"{Name(type)}.{entry}")
            .Concat(bases.Select(parent => $"{Name(type)} : {Name(parent)}"));
    }

    private static string? Entry(MemberInfo member, object? defaults) => member switch
    {
        ConstructorInfo constructor => $"new({Parameters(constructor)})",
        MethodInfo method when !IsImplied(method) =>
            $"{method.Name}({Parameters(method)}) : {(method.IsStatic ? "static " : "")}"
            + Name(method.ReturnType),
        PropertyInfo property => $"{property.Name} : {Name(property.PropertyType)}"
            + (property.SetMethod is { IsPublic: true } ? " init" : "")
            + (property.IsDefined(typeof(RequiredMemberAttribute)) ? " required" : "")
            + (defaults is null ? "" : $" = {Literal(property.GetValue(defaults))}"),
        FieldInfo { IsLiteral: true } field => $"{field.Name} = {field.GetRawConstantValue()}",
        _ => null,
    };

    /// <summary>A property's accessor, or what every record has.</summary>
    private static bool IsImplied(MethodInfo method) =>
        method.IsDefined(typeof(CompilerGeneratedAttribute))
        || (method.IsSpecialName && !method.Name.StartsWith("op_", StringComparison.Ordinal));

    private static string Parameters(MethodBase method) => string.Join(", ", method.GetParameters().Select(
        parameter => $"{Name(parameter.ParameterType)} {parameter.Name}"
            + (parameter.HasDefaultValue ? $" = {Literal(parameter.DefaultValue)}" : "")));

    private static string Literal(object? value) => value switch
    {
        null => "default",
        ICollection { Count: 0 } => "[]",
        _ => FormattableString.Invariant($"{value}"),
    };

    private static string Name(Type type) => type switch
    {
        { IsArray: true } => $"{Name(type.GetElementType()!)}[{new string(',', type.GetArrayRank() - 1)}]",
        _ when Nullable.GetUnderlyingType(type) is Type inner => $"{Name(inner)}?",
        { IsGenericType: true } =>
            $"{type.Name.Split('`')[0]}<{string.Join(", ", type.GetGenericArguments().Select(Name))}>",
        _ => type.Name,
    };
}

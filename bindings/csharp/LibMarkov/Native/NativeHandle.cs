using System.Runtime.InteropServices;

namespace LibMarkov.Native;

/// <summary>An object of the C library, destroyed once no call is using it.</summary>
internal abstract class NativeHandle() : SafeHandle(0, ownsHandle: true)
{
    private Action? _afterDestroy;

    public override bool IsInvalid => handle == 0;

    /// <summary>Runs <paramref name="action"/> once the object has been destroyed.</summary>
    public void AfterDestroy(Action action) => _afterDestroy += action;

    /// <summary>Keeps this handle usable until the returned action runs.</summary>
    public Action Retain()
    {
        bool added = false;
        DangerousAddRef(ref added);
        return DangerousRelease;
    }

    /// <summary>Tells the collector of native memory, which it cannot see for itself.</summary>
    public void Weigh(long bytes)
    {
        if (bytes > 0)
        {
            GC.AddMemoryPressure(bytes);
            AfterDestroy(() => GC.RemoveMemoryPressure(bytes));
        }
    }

    protected abstract void Destroy();

    protected sealed override bool ReleaseHandle()
    {
        Destroy();
        _afterDestroy?.Invoke();
        return true;
    }
}

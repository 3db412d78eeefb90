// Makes SWIG's module class the P/Invoke layer. Its types match the C ABI, so each method imports
// the markov_* symbol of its own name, and no compiled wrapper stands in between.

%pragma(csharp) moduleclassmodifiers = "internal static unsafe partial class"
%csconst(1);
%typemap(csclassmodifiers) enum SWIGTYPE "internal enum"

// SWIG's proxy classes are not blittable, so structs.py writes the structs.
%rename("$ignore", %$isclass) "";

// C_TYPE passes as CSHARP_TYPE, and a function that returns it is an import, with no body.
%define %blittable(C_TYPE, CSHARP_TYPE)
%typemap(cstype,
    outattributes="[DllImport(\"markov\", CallingConvention = CallingConvention.Cdecl)] extern")
    C_TYPE CSHARP_TYPE
%typemap(csout, excode="") C_TYPE ";$excode"
%enddef

%blittable(void, "void")
%blittable(char, "byte")
%blittable(float, "float")
%blittable(double, "double")
%blittable(int32_t, "int")
%blittable(uint32_t, "uint")
%blittable(int64_t, "long")
%blittable(uint64_t, "ulong")
%blittable(enum SWIGTYPE, "$csclassname")
%blittable(SWIGTYPE, "$1_basetype")
%blittable(void *, "void*")
%blittable(char *, "byte*")
%blittable(SWIGTYPE *, "$typemap(cstype, $*1_ltype)*")

// An opaque type passes as the SafeHandle of the same name.
%define %safe_handle(TYPE)
%typemap(cstype) TYPE * "TYPE"
%typemap(cstype) TYPE ** "out TYPE"
%enddef

%safe_handle(markov_engine)
%safe_handle(markov_chain)
%safe_handle(markov_data)
%safe_handle(markov_model)
%safe_handle(markov_network)
%safe_handle(markov_stream)
%safe_handle(markov_executor)
%safe_handle(markov_items)

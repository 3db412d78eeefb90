// The one interface file of every binding. scripts/generate-bindings reads it.
%module Native

#ifdef SWIGCSHARP
%include "csharp/csharp.i"
#endif

%{
#include <markov/markov.h>
%}

%include "markov/markov.h"

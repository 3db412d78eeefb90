// The one interface file of every binding. scripts/generate-bindings reads it.
%module markov

#ifdef SWIGCSHARP
%include "csharp/csharp.i"
#endif

%include "markov/markov.h"

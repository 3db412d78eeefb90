"""A C program that prints the compiler's layout of every struct, for the bindings' tests."""

from __future__ import annotations

from collections.abc import Iterator

from .api import NOTICE, Api


def lines(api: Api) -> Iterator[str]:
    yield f"/* {NOTICE} */"
    yield '/* Prints {"STRUCT": {"size": BYTES, "fields": {"FIELD": OFFSET, ...}}, ...}. */'
    yield from ("#include <markov/markov.h>", "#include <stddef.h>", "#include <stdio.h>", "")
    yield "int main(void) {"
    for index, struct in enumerate(api.structs):
        opening = (
            f'{"," if index else "{"}\\n\\"{struct.name}\\": {{\\"size\\": %zu, \\"fields\\": {{'
        )
        yield f'    printf("{opening}", sizeof({struct.name}));'
        for position, field in enumerate(struct.fields):
            entry = f'{", " if position else ""}\\"{field.name}\\": %zu'
            yield f'    printf("{entry}", offsetof({struct.name}, {field.name}));'
        yield '    printf("}}");'
    yield from ('    printf("\\n}\\n");', "    return 0;", "}")

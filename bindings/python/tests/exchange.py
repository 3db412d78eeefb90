"""Saves a model for the other languages, or scores one of theirs."""

import sys

from support import nile

import libmarkov

action, path = sys.argv[1:]
if action == "--save":
    libmarkov.fit(nile(), 2).model.save(path)
else:
    print(f"{libmarkov.Model.load(path).score(nile()):.17g}")

"""bench/scale-ranks: a distributed fit on more and more ranks."""

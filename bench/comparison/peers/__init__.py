"""The peers: each module that NAMES lists is one, and is named after its distribution.

A module imports its library at the top, and defines `entries(workload, job, device)`. That gives a
list of Entry, which is empty where the library does not do the job or is far too slow at it. It may
define `prepare(plan, device, seconds)`, which runs before anything is timed.

requirements.txt leaves out those that need PyTorch, which is gigabytes. They run with --system.
"""

NAMES = ("hmmlearn", "dynamax", "pomegranate", "torbi", "torch")

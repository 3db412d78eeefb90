"""A module for each library, named after its distribution.

It defines `entries(job, matrix, device)`, which gives a list of Entry. It may define
`prepare(jobs, device)`, which runs before anything is timed.
"""

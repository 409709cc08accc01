"""One file for each result. Whatever claim a module here defines is picked up by the command, the report and the tests.

Modules whose names begin with an underscore hold cases and measurements that several results share.
"""

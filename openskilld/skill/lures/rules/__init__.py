"""
One module for each rule. Its `matches` gives offsets with their evidence: all that an approval covers, and as little
else as possible. The rules are narrow on purpose: a vendor's `curl | sh`, or a warning that names a bad command, must
not hold a skill.
"""

# %% mean of two
assert mean([1, 2]) == 1.5

# %% mean of the marks
# after: first
assert answer == 7.5

# %% highest mark
# >>> answer
# 9.5

def total(s):
    return sum(map(int, s.split()))

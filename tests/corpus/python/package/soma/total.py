from .parse import number


def total(words):
    return sum(map(number, words))

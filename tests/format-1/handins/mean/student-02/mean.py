def mean(numbers):
    return sum(numbers) // len(numbers)


def main():
    print("MEAN %.4f" % mean([int(word) for word in input().split()]))

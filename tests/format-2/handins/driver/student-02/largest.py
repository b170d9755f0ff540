def largest(numbers):
    return numbers[-1]


def main():
    print(largest([int(word) for word in input().split()]))


if __name__ == "__main__":
    main()

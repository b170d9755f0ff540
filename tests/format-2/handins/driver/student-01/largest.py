def largest(numbers):
    return max(numbers)


def main():
    print(largest([int(word) for word in input().split()]))


if __name__ == "__main__":
    main()

def drive_largest(record):
    numbers = [int(word) for word in input().split()]
    record.returns(record.call(numbers))
    record.leaves("numbers", numbers)


def drive_main(record):
    record.run_as_program()

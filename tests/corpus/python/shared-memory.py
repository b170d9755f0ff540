from multiprocessing import Process, Value, shared_memory


def add(total, numbers):
    with total.get_lock():
        total.value += sum(numbers)


if __name__ == "__main__":
    input()
    block = shared_memory.SharedMemory(create=True, size=8)
    total = Value("q", 0)
    worker = Process(target=add, args=(total, [int(x) for x in input().split()]))
    worker.start()
    worker.join()
    block.close()
    block.unlink()
    print(total.value)

import resource, sys, threading

sys.setrecursionlimit(10**6)
resource.setrlimit(resource.RLIMIT_STACK, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
threading.stack_size(512 << 20)


def main():
    n, *numbers = map(int, open(0).read().split())
    rest = lambda i: 0 if i == n else numbers[i] + rest(i + 1)
    print(rest(0))


threading.Thread(target=main).start()

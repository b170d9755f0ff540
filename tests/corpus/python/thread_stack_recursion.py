import sys, threading
sys.setrecursionlimit(10**6)
threading.stack_size(1 << 29)
def go(a, i): return 0 if i == len(a) else a[i] + go(a, i + 1)
def main():
    print(go([*map(int, open(0).read().split())][1:], 0))
threading.Thread(target=main).start()

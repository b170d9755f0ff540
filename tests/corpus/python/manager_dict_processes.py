from multiprocessing import Process, Manager
def work(k, xs, out):
    out[k] = sum(xs)
if __name__ == "__main__":
    input(); xs = list(map(int, input().split()))
    with Manager() as m:
        out = m.dict()
        ps = [Process(target=work, args=(k, xs[k::2], out)) for k in range(2)]
        for p in ps: p.start()
        for p in ps: p.join()
        print(sum(out.values()))

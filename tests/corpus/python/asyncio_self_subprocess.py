import asyncio, sys
async def main():
    p = await asyncio.create_subprocess_exec(sys.executable, __file__, "child", stdin=-1, stdout=-1)
    out, _ = await p.communicate(open("/dev/stdin", "rb").read())
    with open("/dev/stdout", "wb") as f: f.write(out)
if sys.argv[1:]:
    input(); print(sum(map(int, input().split())))
else:
    asyncio.run(main())

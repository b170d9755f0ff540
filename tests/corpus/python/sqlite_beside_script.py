import sqlite3
from pathlib import Path
db = Path(__file__).resolve().parent / "numbers.db"
con = sqlite3.connect(db)
con.execute("pragma journal_mode=wal")
con.execute("drop table if exists t"); con.execute("create table t(x)")
input()
con.executemany("insert into t values(?)", [(int(x),) for x in input().split()])
con.commit()
print(con.execute("select sum(x) from t").fetchone()[0])
con.close(); db.unlink()

"""A mail host on loopback. It prints its port, and adds each message to mail.jsonl as Python's own parser reads it.

While the file `busy` exists it puts every message off, and it knows nobody called `unknown`.
"""

import asyncio
import json
from email import message_from_bytes, policy
from pathlib import Path
from typing import Any

from aiosmtpd.smtp import SMTP


def note(line: str) -> None:
    with Path("mail.jsonl").open("a") as file:
        file.write(line + "\n")


class Handler:
    async def handle_DATA(self, _server: Any, _session: Any, envelope: Any) -> str:
        if Path("busy").exists():
            return "451 Come back later"
        if any(address.startswith("unknown@") for address in envelope.rcpt_tos):
            return "550 No such mailbox"
        message = message_from_bytes(envelope.content, policy=policy.default)
        names = [address.display_name for address in message["to"].addresses]
        read = {"to": envelope.rcpt_tos, "names": names, "subject": message["subject"], "body": message.get_content()}
        note(json.dumps(read))
        return "250 OK"


async def main() -> None:
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: SMTP(Handler(), hostname="localhost"), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())

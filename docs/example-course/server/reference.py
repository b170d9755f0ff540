import socket
import sys

with socket.create_server(("localhost", int(sys.argv[1]))) as server:
    while True:
        client, _ = server.accept()
        with client, client.makefile("rb") as lines:
            for line in lines:
                client.sendall(line.upper())
